#include "image/attributes.h"

#include "image/read.h"

enum {
    FORMAT_SIZED = 4,
    COMPAT_ACCELERATED = 0x09,
    INFO_MAX_BLOCK = 0x05,
    INFO_REQUIRED_BLOCK = 0x10,
    INFO_PARAM = 0x17,
    INFO_PARAM_BYTES = 0x19,
    INFO_MAX_CLUSTER_SIZE = 0x3F,
    INFO_LARGE_PARAM = 0x45,
    INFO_BLOCKS_ARE_CLUSTERS = 0x5B,
};

typedef struct attribute {
    struct {
        uint8_t format;
        uint8_t id;
        /* With FORMAT_SIZED, how many bytes of data follow. */
        uint16_t value;
    } head;
    span data;
} attribute;

typedef struct param_record {
    uint32_t unused;
    uint16_t ordinal;
    uint16_t offset;
    uint32_t packed_size;
} param_record;

static bool take_attribute(span *list, attribute *out) {
    if (!read_record(*list, 0, &out->head, sizeof out->head) ||
        !slice(*list, sizeof out->head, out->head.format == FORMAT_SIZED ? out->head.value : 0,
               &out->data))
        return false;
    *list = span_skip(*list, sizeof out->head + out->data.size);
    return true;
}

bool ptxjit_kernel_attributes_say_accelerated(span compat) {
    for (attribute found; take_attribute(&compat, &found);)
        if (found.head.id == COMPAT_ACCELERATED)
            return found.head.value & 0xFF;
    return false;
}

static bool is_param(const attribute *found) {
    return found->head.id == INFO_PARAM || found->head.id == INFO_LARGE_PARAM;
}

/* False unless the records name each place once. */
static bool read_params(span info, ptxjit_symbol *params, size_t count) {
    for (attribute found; take_attribute(&info, &found);) {
        param_record record;
        if (!is_param(&found))
            continue;
        if (!read_record(found.data, 0, &record, sizeof record) || record.ordinal >= count ||
            params[record.ordinal].name)
            return false;
        uint32_t size =
            found.head.id == INFO_PARAM ? record.packed_size >> 18 : record.packed_size & 0xFFFF;
        params[record.ordinal] = param_of_size(size);
    }
    return true;
}

static void read_bound(const attribute *found, launch_bounds *bounds) {
    if (found->head.id == INFO_MAX_BLOCK)
        read_record(found->data, 0, bounds->max_block, sizeof bounds->max_block);
    else if (found->head.id == INFO_REQUIRED_BLOCK)
        read_record(found->data, 0, bounds->required_block, sizeof bounds->required_block);
    else if (found->head.id == INFO_MAX_CLUSTER_SIZE)
        read_record(found->data, 0, &bounds->max_cluster_size, sizeof bounds->max_cluster_size);
    else if (found->head.id == INFO_BLOCKS_ARE_CLUSTERS)
        bounds->blocks_are_clusters = true;
}

bool ptxjit_kernel_attributes_describe(span info, ptxjit_signature *kernel, arena *memory) {
    size_t count = 0;
    bool has_params = false;
    span rest = info;
    for (attribute found; take_attribute(&rest, &found);) {
        read_bound(&found, &kernel->bounds);
        count += is_param(&found);
        has_params |= found.head.id == INFO_PARAM_BYTES && found.head.value;
    }
    ptxjit_symbol *params = ptxjit_arena_alloc(memory, count, sizeof *params);
    if (!params)
        return false;
    /* A later toolkit may describe parameters in a way that is unknown here. */
    if (rest.size == 0 && (count || !has_params) && read_params(info, params, count)) {
        kernel->params = params;
        kernel->param_count = count;
        kernel->params_unknown = false;
    }
    return true;
}
