/* A module's top-level statements and the names they declare, found without reading any body. */
#ifndef PTXJIT_SYNTAX_OUTLINE_H
#define PTXJIT_SYNTAX_OUTLINE_H

#include "base/arena.h"
#include "base/name_map.h"
#include "ptxjit/source.h"
#include "syntax/header.h"
#include "syntax/parser.h"

typedef enum item_kind {
    ITEM_HEADER,       /* .version, .target, .address_size */
    ITEM_KEPT,         /* in every unit: .pragma, .file, .section, .extern .shared */
    ITEM_DEBUG_STRING, /* a label of .debug_str and its bytes */
    ITEM_GLOBAL,       /* .global variables, textures, surfaces and samplers */
    ITEM_CONST,
    ITEM_SHARED,
    ITEM_PROTOTYPE,
    ITEM_FUNCTION,
    ITEM_KERNEL,
    ITEM_ALIAS,
} item_kind;

/* One top-level statement: the smallest thing that a unit holds or leaves out. */
typedef struct item {
    item_kind kind;
    uint32_t start;
    uint32_t end;
    /* Where a function's or kernel's braces start. */
    uint32_t body;
    uint32_t first_binding;
    uint32_t binding_count;
    /* Declared the way a compiler declares its own constants. Its uses have the last word. */
    bool looks_private;
} item;

/* One item's declaration of one name. Those of the same name form a ring. */
typedef struct binding {
    span name;
    uint32_t item;
    uint32_t next;
} binding;

/* All that the module declares under one name. */
typedef struct module_name {
    uint32_t binding;
    uint32_t kernel;   /* or NO_INDEX */
    uint32_t variable; /* or NO_INDEX */
    bool is_code;
    bool is_defined;
} module_name;

struct ptxjit_symbol {
    const char *name;
    const char *space;
    const char *type;
    uint64_t size;
    uint32_t alignment;
    uint32_t range;
    uint32_t name_offset;
    uint32_t item;
    bool managed;
    /* A bit for each ptxjit_arg_kind that this parameter cannot be given. */
    uint8_t refused_kinds;
};

/* A parameter of which nothing else is known. */
static inline ptxjit_symbol param_of_size(uint64_t size) {
    return (ptxjit_symbol){.name = "", .space = "param", .type = "", .size = size};
}

/* What a kernel's directives ask of a launch. What is absent is zero. */
typedef struct launch_bounds {
    uint32_t max_block[3];
    uint32_t required_block[3];
    uint32_t max_cluster_size;
    /* The grid counts clusters, and not blocks. */
    bool blocks_are_clusters;
} launch_bounds;

struct ptxjit_signature {
    const char *name;
    ptxjit_symbol *params;
    size_t param_count;
    /* They are declared in a way that cannot be read for certain, so none are listed. */
    bool params_unknown;
    launch_bounds bounds;
    uint32_t name_offset;
    uint32_t item;
};

/* Something about a name that matters to slicing. `why` completes a sentence, or is NULL. */
typedef struct remark {
    span name;
    const char *why;
    /* The place in the text that shows it. */
    const char *place;
} remark;

static inline remark remark_on(span name, const char *why) {
    return (remark){name, why, name.data};
}

typedef struct outline {
    span text;
    /* If the parse failed, everything below is empty but for the obstacle. */
    parse_failure failure;
    /* The first thing at the top level that keeps the module from being cut. */
    remark obstacle;

    uint32_t version;
    uint32_t address_size;
    ptxjit_arch target;
    VECTOR(item) items;
    index_list in_every_unit;
    /* From each label of .debug_str to its item. */
    name_map debug_strings;
    /* Whether any of those may be read other than by a .loc that names its label. */
    bool debug_strings_overlap;
    VECTOR(binding) bindings;
    VECTOR(module_name) names;
    name_map plain_names;
    name_map range_stems;
    bool has_percent_names;
    VECTOR(ptxjit_signature) kernels;
    VECTOR(ptxjit_symbol) variables;
    arena strings;
} outline;

/* Fills a zeroed outline. False only if memory ran out. */
bool ptxjit_outline_build(outline *self, span text);
void ptxjit_outline_free(outline *self);

/* What a plain name stands for, or NULL. */
const module_name *ptxjit_outline_find(const outline *self, span name);
/*
 * The next range that `name` might come from, as v1 comes from v<2>, or NULL. Start with
 * `*stem_size` at 0; it is left at the size of the range's stem.
 */
const module_name *ptxjit_outline_next_range(const outline *self, span name, size_t *stem_size);
/* The variable that declares `name`, by itself or in a range, or NULL. */
const ptxjit_symbol *ptxjit_outline_variable(const outline *self, span name);
/* The item of the kernel, or the .global or .const variable, with this symbol, or NO_INDEX. */
uint32_t ptxjit_outline_exported_item(const outline *self, span symbol);
/* Whether the driver supplies a function of this name, and whether the module leaves it to. */
bool ptxjit_is_builtin_name(span name);
bool ptxjit_outline_is_builtin(const outline *self, span name);

static inline bool outline_is_complete(const outline *self) {
    return self->failure.status == PTXJIT_STATUS_OK;
}

/* False for nearly every register, which spares it a look-up. */
static inline bool may_be_module_name(const outline *self, span name) {
    return self->has_percent_names || name.data[0] != '%';
}

static inline uint32_t item_of_name(const outline *self, const module_name *name) {
    return self->bindings.items[name->binding].item;
}

/* The first name that an item declares. */
static inline span name_of_item(const outline *self, uint32_t index) {
    return self->bindings.items[self->items.items[index].first_binding].name;
}

#endif
