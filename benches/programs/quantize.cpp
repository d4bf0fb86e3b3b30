// quantize IN.gguf OUT.gguf: writes a model as Q4_K_M.
#include "llama.h"

int main(int argc, char **argv) {
    llama_model_quantize_params parameters = llama_model_quantize_default_params();
    parameters.ftype = LLAMA_FTYPE_MOSTLY_Q4_K_M;
    return argc == 3 && llama_model_quantize(argv[1], argv[2], &parameters) == 0 ? 0 : 1;
}
