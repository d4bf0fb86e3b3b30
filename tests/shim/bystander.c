/* bystander [open | old-runtime]: a program that is not linked to the driver, and can do without.
 */
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

__attribute__((weak)) int cuModuleLoad(void *module, const char *path);
__attribute__((weak)) int cuInit(unsigned flags);
int load_and_look_up(void);

int main(int argc, char **argv) {
    if (cuModuleLoad) {
        cuInit(0);
    }
    if (argc == 1) {
        printf("%d\n", load_and_look_up());
        return 0;
    }
    int (*ask)(const char *, void **, int, uint64_t) = NULL;
    *(void **)&ask = dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuGetProcAddress");
    return strcmp(argv[1], "old-runtime") == 0 &&
           ask("cuGetExportTable", &(void *){NULL}, 11080, 0);
}
