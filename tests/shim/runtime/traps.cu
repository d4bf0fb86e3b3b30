// The slicing traps, registered with the runtime as the code that nvcc generates would do it.
#include "runtime.h"

#include <cstring>
#include <string>

extern "C" {
#include "support/files.h"
#include "support/slicing_cases.h"

void **register_fatbin(void *wrapper) __asm__("__cudaRegisterFatBinary");
void end_registering(void **fatbin) __asm__("__cudaRegisterFatBinaryEnd");
void register_kernel(void **fatbin, const void *key, const char *symbol, const char *name,
                     int limit, void *, void *, void *, void *,
                     void *) __asm__("__cudaRegisterFunction");
}

struct fatbin_wrapper {
    unsigned magic = 0x466243B1, version = 1;
    const void *fatbin = nullptr, *unused = nullptr;
};

static const slicing_case *cases;
static size_t count;

// A kernel's key is the first place that its name has in the run.
static const char *key_of(const slicing_case *trap, size_t step) {
    size_t first = 0;
    while (strcmp(trap->run.names[first], trap->run.names[step]) != 0)
        first++;
    return trap->run.names[first];
}

// The runtime keeps pointers into all of this, so nothing is freed.
void register_traps(const char *folder) {
    if (!(cases = slicing_cases_read(&count)))
        exit(1);
    for (const slicing_case *each = cases; each < cases + count; each++) {
        std::string path = std::string(folder) + strrchr(each->path, '/') + ".fatbin";
        auto *wrapper = new fatbin_wrapper;
        wrapper->fatbin = test_read_file(path.c_str(), nullptr);
        void **fatbin = register_fatbin(wrapper);
        for (size_t i = 0; i < each->run.count; i++)
            if (const char *key = key_of(each, i); key == each->run.names[i])
                register_kernel(fatbin, key, key, key, -1, 0, 0, 0, 0, 0);
        end_registering(fatbin);
    }
}

void show_traps() {
    for (const slicing_case *each = cases; each < cases + count; each++) {
        unsigned value = 0;
        for (size_t i = 0; i < each->run.count; i++)
            value = run_kernel(key_of(each, i), value);
        printf("%s gives %u\n", each->path, value);
        if (value != each->expect)
            exit(1);
    }
}
