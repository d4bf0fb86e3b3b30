/* plugin-host PLUGIN ARGUMENTS: runs the `main` of a library whose driver no one else can see. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv) {
    void *plugin = argc > 1
                       ? dlopen(argv[1], RTLD_NOW | RTLD_LOCAL |
                                             (getenv("PLUGIN_BINDS_DEEPLY") ? RTLD_DEEPBIND : 0))
                       : NULL;
    void *address = plugin ? dlsym(plugin, "main") : NULL;
    if (!address) {
        (void)fprintf(stderr, "plugin-host: %s\n", dlerror());
        return 2;
    }
    int (*run)(int, char **) = NULL;
    memcpy(&run, &address, sizeof run);
    return run(argc - 1, argv + 1);
}
