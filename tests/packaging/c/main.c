/* A user's program: compiles add_one out of kernels.ptx to out.cubin. */
#include <ptxjit.h>

#include <stdio.h>
#include <string.h>

int main(void) {
    if (strcmp(ptxjit_version(), PTXJIT_VERSION) != 0) {
        fprintf(stderr, "the library is %s, its headers %s\n", ptxjit_version(), PTXJIT_VERSION);
        return 1;
    }

    /* Using bundles makes a static link need zstd and LZ4. */
    ptxjit_bundle_free(NULL);

    ptxjit_error *error = NULL;
    ptxjit_source *source = NULL;
    ptxjit_bytes *cubin = NULL;
    ptxjit_arch arch;
    bool done = false;
    if (ptxjit_source_read_file("kernels.ptx", &source, &error) ||
        ptxjit_arch_parse("sm_80", &arch, &error) ||
        ptxjit_source_compile(source, "add_one", arch, NULL, &cubin, NULL, &error)) {
        fprintf(stderr, "%s\n", ptxjit_error_message(error));
    } else {
        FILE *out = fopen("out.cubin", "wb");
        if (out) {
            done = fwrite(ptxjit_bytes_data(cubin), ptxjit_bytes_size(cubin), 1, out) == 1;
            done &= fclose(out) == 0;
        }
    }
    ptxjit_bytes_free(cubin);
    ptxjit_source_free(source);
    ptxjit_error_free(error);
    return !done;
}
