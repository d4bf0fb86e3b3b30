/* Every file that a compile might include, which NVRTC cannot list, and a digest of them all. */
#ifndef PTXJIT_CUDA_SURVEY_H
#define PTXJIT_CUDA_SURVEY_H

#include "compile/compiler.h"
#include "cuda/flags.h"
#include "cuda/source.h"

typedef struct survey_request {
    const ptxjit_cuda_source *source;
    const flag_facts *flags;
    const string_list *toolkit_folders;
} survey_request;

typedef struct include_survey {
    /* Of the text, and of each file that a name leads to in any folder. A new file changes it too.
     */
    digest contents;
    /* It differs after a file was changed and changed back. */
    uint64_t stamps;
    /* Why the result may depend on more than that, or NULL. */
    const char *unknown;
    /* What NVRTC is to be given in memory. They borrow from the source. */
    header_list headers;
    arena strings;
} include_survey;

/* Fills a zeroed survey, which is to be freed whatever the result. False if memory ran out. */
bool ptxjit_survey_make(include_survey *self, const survey_request *request);
void ptxjit_survey_free(include_survey *self);

#endif
