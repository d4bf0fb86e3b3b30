/* Keeping the process's profile, and having a helper compile what it lists and no cache has. */
#ifndef PTXJIT_SHIM_PROFILES_H
#define PTXJIT_SHIM_PROFILES_H

#include "shim/events.h"

/*
 * Each may start a helper, and the second knows the GPU. None can start sooner: it needs a thread
 * that removes it, and until the driver adds its own, a program may count on having one thread.
 */
void ptxjit_profiles_before_driver_starts(void);
void ptxjit_profiles_after_driver_starts(ptxjit_arch gpu);

/* For each load: takes up a change of settings. Tells whether a profile is kept. */
bool ptxjit_profiles_follow(const shim_settings *settings);
/* Whether the profile had any entry when the process read it. */
bool ptxjit_profiles_list_any(void);
/* The program has first needed a unit, which `was_compiled` for it just now. */
void ptxjit_profiles_note_use(const load_log *log, const profile_entry *entry, bool was_compiled);
void ptxjit_profiles_list_units(code_library *library, index_list *numbers);

#endif
