/* The places where NVRTC is looked for, in order. */
#include "cuda/toolkit.h"
#include "os/environment.h"
#include "os/file.h"
#include "os/folder.h"
#include "os/glob.h"

#define LIBRARY "libnvrtc.so.1[23]"

typedef struct search {
    arena *memory;
    string_list found;
    text_buffer tried;
} search;

/* Each list ends in NULL. */
static const char *const in_folder[] = {LIBRARY, NULL};
static const char *const in_toolkit[] = {
    LIBRARY, "lib64/" LIBRARY, "lib/" LIBRARY, "targets/*/lib/" LIBRARY, "lib/*-linux-gnu/" LIBRARY,
    NULL};
static const char *const in_packages[] = {"nvidia/cu13/lib/" LIBRARY,
                                          "nvidia/cuda_nvrtc/lib/" LIBRARY, NULL};
static const char *const in_python[] = {"lib/python3*/*-packages/nvidia/cu13/lib/" LIBRARY,
                                        "lib/python3*/*-packages/nvidia/cuda_nvrtc/lib/" LIBRARY,
                                        NULL};
static const char *const beside_python[] = {
    "../lib/python3*/*-packages/nvidia/cu13/lib/" LIBRARY,
    "../lib/python3*/*-packages/nvidia/cuda_nvrtc/lib/" LIBRARY, NULL};
static const char *const beside_nvcc[] = {"../lib64/" LIBRARY, "../targets/*/lib/" LIBRARY, NULL};

static bool is_over(const search *self) {
    return self->found.count || self->found.failed;
}

static void look_in(search *self, const char *folder, const char *const *patterns) {
    self->found.failed |= !folder;
    for (; *patterns && !is_over(self); patterns++)
        ptxjit_glob(folder, *patterns, &self->found, self->memory);
}

/* A relative folder would have a library loaded from wherever the program happens to be run. */
static void look_by_variable(search *self, const char *what, const char *variable,
                             const char *const *patterns) {
    const char *folders = ptxjit_environment_get(variable);
    ptxjit_text_printf(&self->tried, "\n  %s %s (%s)", what, variable,
                       folders ? folders : "not set");
    while (folders && *folders && !is_over(self)) {
        size_t size = strcspn(folders, ":");
        if (folders[0] == '/')
            look_in(self, ptxjit_arena_string(self->memory, folders, size), patterns);
        folders += size + (folders[size] == ':');
    }
}

static void look_everywhere(search *self) {
    static const char *const system[] = {"/usr/local/cuda", "/opt/cuda", "/usr/local", "/usr"};
    look_by_variable(self, "the toolkit in", "CUDA_HOME", in_toolkit);
    look_by_variable(self, "the toolkit in", "CUDA_PATH", in_toolkit);
    look_by_variable(self, "wheels in", "PYTHONPATH", in_packages);
    look_by_variable(self, "wheels in", "VIRTUAL_ENV", in_python);
    look_by_variable(self, "wheels in", "CONDA_PREFIX", in_python);
    look_by_variable(self, "wheels beside the programs on", "PATH", beside_python);
    look_by_variable(self, "conda's packages in", "CONDA_PREFIX", in_toolkit);
    look_by_variable(self, "the folders of", "LD_LIBRARY_PATH", in_folder);
    look_by_variable(self, "a toolkit beside the programs on", "PATH", beside_nvcc);
    for (size_t i = 0; i < COUNT_OF(system); i++) {
        ptxjit_text_printf(&self->tried, "%s%s", i ? ", " : "\n  ", system[i]);
        look_in(self, system[i], in_toolkit);
    }
}

static void look_at_chosen(search *self, const char *chosen) {
    char *path = ptxjit_file_absolute_path(chosen);
    os_folder folder = {.descriptor = -1};
    if (path && ptxjit_folder_open(&folder, path, LEAVE_MISSING) != 0 &&
        ptxjit_folder_has(&ptxjit_working_folder, path))
        ptxjit_strings_add(&self->found, ptxjit_arena_string(self->memory, path, strlen(path)));
    ptxjit_folder_close(&folder);
    look_in(self, path, in_toolkit);
    look_in(self, path, in_packages);
    look_in(self, path, in_python);
    free(path);
}

ptxjit_status ptxjit_locate_nvrtc(const ptxjit_options *options, arena *memory, const char **path,
                                  ptxjit_error **error) {
    const char *chosen =
        options->nvrtc_path ? options->nvrtc_path : ptxjit_environment_get("PTXJIT_NVRTC");
    search self = {.memory = memory};
    if (chosen)
        look_at_chosen(&self, chosen);
    else
        look_everywhere(&self);

    ptxjit_status status = PTXJIT_STATUS_OK;
    if (self.found.failed || self.tried.failed)
        status = fail_memory(error);
    else if (self.found.count)
        *path = self.found.items[self.found.count - 1];
    else if (chosen)
        status = FAIL(error, PTXJIT_STATUS_NO_NVRTC,
                      "%s names `%s`, which neither is nor holds libnvrtc.so.12 or libnvrtc.so.13",
                      options->nvrtc_path ? "the nvrtc_path option" : "PTXJIT_NVRTC", chosen);
    else
        status =
            FAIL(error, PTXJIT_STATUS_NO_NVRTC,
                 "NVRTC 12 or 13 was not found, and CUDA C++ needs it. These were searched:%s\n"
                 "Install the CUDA toolkit, or run `pip install nvidia-cuda-nvrtc "
                 "nvidia-cuda-runtime nvidia-cuda-cccl nvidia-nvjitlink`, or set PTXJIT_NVRTC "
                 "to a folder that has it",
                 ptxjit_text_view(&self.tried));
    free((void *)self.found.items);
    ptxjit_text_free(&self.tried);
    return status;
}
