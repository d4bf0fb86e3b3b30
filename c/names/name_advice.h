/* Saying what else there is, when a name finds nothing or too much. */
#ifndef PTXJIT_NAMES_NAME_ADVICE_H
#define PTXJIT_NAMES_NAME_ADVICE_H

#include "names/cpp_name.h"
#include "names/name_search.h"

typedef struct name_question {
    const symbol_list *list;
    const char *name;
    cpp_name wanted;
} name_question;

/* Demangles and splits a symbol. False if memory ran out. Free `out` either way. */
bool ptxjit_read_symbol_name(cpp_name *out, const char *symbol);
ptxjit_status ptxjit_fail_ambiguous(const name_question *question, const index_list *found,
                                    ptxjit_error **error);
ptxjit_status ptxjit_fail_unknown(const name_question *question, const char *instead,
                                  ptxjit_error **error);

#endif
