/* A library's imports of the file calls. Its own C runtime opens a file even to ask if it exists.
 */
#include "os/library_watch.h"

#include "os/open_file.h"
#include "os/win32/windows.h"

#include <stdlib.h>

static void *find_slot(const void *symbol, const char *name) {
    HMODULE library = NULL;
    if (!GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS |
                                GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
                            symbol, &library))
        return NULL;
    char *base = (char *)library;
    const IMAGE_NT_HEADERS *headers = (void *)(base + ((IMAGE_DOS_HEADER *)library)->e_lfanew);
    DWORD start =
        headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress;
    for (const IMAGE_IMPORT_DESCRIPTOR *from = (void *)(base + start); start && from->Name;
         from++) {
        const uint64_t *names = (void *)(base + from->OriginalFirstThunk);
        for (size_t i = 0; from->OriginalFirstThunk && names[i]; i++)
            if (!IMAGE_SNAP_BY_ORDINAL64(names[i]) &&
                strcmp(base + names[i] + offsetof(IMAGE_IMPORT_BY_NAME, Name), name) == 0)
                return base + from->FirstThunk + i * sizeof(void *);
    }
    return NULL;
}

void **ptxjit_import_find(const void *symbol, const char *name) {
    return (void **)find_slot(symbol, name);
}

bool ptxjit_import_write(void **slot, void *address) {
    DWORD before = 0;
    if (!VirtualProtect((void *)slot, sizeof *slot, PAGE_READWRITE, &before))
        return false;
    InterlockedExchangePointer(slot, address);
    return VirtualProtect((void *)slot, sizeof *slot, before, &before);
}

/* The system removes it when it is closed. */
static HANDLE open_temporary(span contents) {
    wchar_t folder[MAX_PATH + 2], path[MAX_PATH];
    if (!GetTempPathW(MAX_PATH + 2, folder) || !GetTempFileNameW(folder, L"ptx", 0, path))
        return INVALID_HANDLE_VALUE;
    HANDLE file = CreateFileW(path, GENERIC_READ | GENERIC_WRITE, SHARE_ALL, NULL, OPEN_EXISTING,
                              FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE, NULL);
    DWORD written = 0;
    if (file == INVALID_HANDLE_VALUE ||
        (WriteFile(file, contents.data, (DWORD)contents.size, &written, NULL) &&
         SetFilePointer(file, 0, NULL, FILE_BEGIN) == 0))
        return file;
    CloseHandle(file);
    return INVALID_HANDLE_VALUE;
}

static HANDLE WINAPI create_file_hook(const wchar_t *name, DWORD access, DWORD sharing,
                                      SECURITY_ATTRIBUTES *security, DWORD creation, DWORD flags,
                                      HANDLE model) {
    library_watch *watch = ptxjit_current_watch();
    if (!watch || creation != OPEN_EXISTING || access & GENERIC_WRITE)
        return CreateFileW(name, access, sharing, security, creation, flags, model);
    text_buffer answer = {0};
    char *path = ptxjit_narrow_path(name);
    bool is_replaced = path && ptxjit_watch_consult(watch, path, access & GENERIC_READ, &answer);
    wchar_t *whole = path && !is_replaced && !answer.failed ? ptxjit_widen(answer.data) : NULL;
    HANDLE file = is_replaced ? open_temporary((span){answer.data, answer.size})
                  : whole ? CreateFileW(whole, access, sharing, security, creation, flags, model)
                          : INVALID_HANDLE_VALUE;
    DWORD failure = GetLastError();
    watch->ran_out_of_memory |= file == INVALID_HANDLE_VALUE && !whole;
    free(whole);
    free(path);
    ptxjit_text_free(&answer);
    SetLastError(failure);
    return file;
}

/* The C runtime's getcwd asks this about ".". */
static DWORD WINAPI full_path_hook(const wchar_t *name, DWORD size, wchar_t *out, wchar_t **file) {
    const library_watch *watch = ptxjit_current_watch();
    text_buffer path = {0};
    if (watch && name[0] == L'.' && !name[1])
        ptxjit_text_printf(&path, "%s.", watch->folder);
    wchar_t *folder = path.size ? ptxjit_widen(ptxjit_text_view(&path)) : NULL;
    DWORD result = GetFullPathNameW(folder ? folder : name, size, out, file);
    free(folder);
    ptxjit_text_free(&path);
    return result;
}

const import_hook ptxjit_import_hooks[] = {{"CreateFileW", (void (*)(void))create_file_hook},
                                           {"GetFullPathNameW", (void (*)(void))full_path_hook},
                                           {NULL, NULL}};
