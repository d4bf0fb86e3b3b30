/* The full syntax tree of a PTX module. Nothing here needs a GPU or a driver. */
#ifndef PTXJIT_TREE_H
#define PTXJIT_TREE_H

#include "source.h"

PTXJIT_BEGIN_DECLS

/**
 * What a node is, and which children it has, in order. `?` marks an optional child. Later versions
 * may add kinds, so skip those you do not know. The kinds before MODULE have no children.
 *
 * A statement is a DIRECTIVE, SECTION, FUNCTION, VARIABLE, BLOCK, INSTRUCTION, LABEL or
 * LINE_MARKER. A qualifier is a MODIFIER, or a DIRECTIVE for `.align 8` and `.attribute(...)`. An
 * operand is a NAME, INTEGER, FLOAT or STRING, or any kind from ADDRESS to FIELD.
 */
typedef uint32_t ptxjit_node_kind;
enum {
    /** A register, variable, function or label that is named: `%r1`. */
    PTXJIT_NODE_KIND_NAME = 0,
    /** `42`, `-0x2A`, `052`, `0b101010U`, or `WARP_SZ` where no other name may stand. */
    PTXJIT_NODE_KIND_INTEGER = 1,
    /** `-2.5`, `0f40200000`, `0d4004000000000000`. */
    PTXJIT_NODE_KIND_FLOAT = 2,
    /** A string with its quotes. */
    PTXJIT_NODE_KIND_STRING = 3,
    /** Any dotted word, with its dot: `.global`, `.u32`, `.shared::cta`. */
    PTXJIT_NODE_KIND_MODIFIER = 4,
    /** `+`, `<<`, `!` and so on. */
    PTXJIT_NODE_KIND_OPERATOR = 5,
    /** An instruction's first word: the `ld` of `ld.global.u32`. */
    PTXJIT_NODE_KIND_OPCODE = 6,
    /** A label's definition, without its colon. */
    PTXJIT_NODE_KIND_LABEL = 7,
    /** A preprocessor's `#line 40 "file"` between two statements. */
    PTXJIT_NODE_KIND_LINE_MARKER = 8,

    /** The root: statements. */
    PTXJIT_NODE_KIND_MODULE = 32,
    /** `.version 9.0`, `.loc 1 2 3`, `.pragma "x";`, `.maxntid 32, 1`, `.b8 1, 2`: MODIFIER,
     * operands. */
    PTXJIT_NODE_KIND_DIRECTIVE = 33,
    /** `.section .debug_info {...}`: MODIFIER (the name), BLOCK. Its data may have MODIFIER
     * operands. */
    PTXJIT_NODE_KIND_SECTION = 34,
    /** `.entry`, `.func` or `.callprototype`: qualifiers, RETURNS?, NAME, PARAMETERS?, DIRECTIVEs,
     * BLOCK?. */
    PTXJIT_NODE_KIND_FUNCTION = 35,
    /** A function's results in parentheses: VARIABLEs. */
    PTXJIT_NODE_KIND_RETURNS = 36,
    /** A function's parameters in parentheses: VARIABLEs. */
    PTXJIT_NODE_KIND_PARAMETERS = 37,
    /** `{...}`: statements. */
    PTXJIT_NODE_KIND_BLOCK = 38,
    /** A declaration or a parameter: qualifiers, DECLARATORs. */
    PTXJIT_NODE_KIND_VARIABLE = 39,
    /** One declared name: NAME, RANGE?, DIMENSIONs, INITIALIZER?. Also `L<5>` in `.branchtargets`.
     */
    PTXJIT_NODE_KIND_DECLARATOR = 40,
    /** `<5>`: INTEGER. */
    PTXJIT_NODE_KIND_RANGE = 41,
    /** `[5]` or `[]`: operand?. */
    PTXJIT_NODE_KIND_DIMENSION = 42,
    /** `= value`: operand. */
    PTXJIT_NODE_KIND_INITIALIZER = 43,
    /** GUARD?, OPCODE, MODIFIERs, operands. */
    PTXJIT_NODE_KIND_INSTRUCTION = 44,
    /** `@p` or `@!p`: NAME or UNARY. */
    PTXJIT_NODE_KIND_GUARD = 45,
    /** `[a+4]` or `[texture, {x, y}]`: operands. */
    PTXJIT_NODE_KIND_ADDRESS = 46,
    /** `{a, b}`: operands. */
    PTXJIT_NODE_KIND_VECTOR = 47,
    /** `(a, b)`, or parentheses in an expression: operands. In `.attribute(...)`, DIRECTIVEs. */
    PTXJIT_NODE_KIND_LIST = 48,
    /** `-(1)` or `!p`: OPERATOR, operand. A `-` hard against a number is part of that. */
    PTXJIT_NODE_KIND_UNARY = 49,
    /** `a + b - c` or `p|q`: operand, then OPERATOR and operand pairs of one precedence, left to
     * right. After a symbol and its `+` comes one operand, the whole offset. */
    PTXJIT_NODE_KIND_BINARY = 50,
    /** `a ? b : c`: three operands. */
    PTXJIT_NODE_KIND_CONDITIONAL = 51,
    /** `(.u64)a`: MODIFIER, operand. */
    PTXJIT_NODE_KIND_CAST = 52,
    /** `generic(a)` or `0xFF(a)`: operand, LIST. */
    PTXJIT_NODE_KIND_CALL = 53,
    /** `table[3]`: operand, ADDRESS. */
    PTXJIT_NODE_KIND_INDEX = 54,
    /** `%tid.x`: operand, MODIFIER. */
    PTXJIT_NODE_KIND_MEMBER = 55,
    /** `filter_mode = linear` in a texture's initializer: NAME, operand. */
    PTXJIT_NODE_KIND_FIELD = 56,
    /** Braces whose contents are not PTX, or not known to be, as a directive's last operand. It has
     * no children, and is printed as it stands. */
    PTXJIT_NODE_KIND_VERBATIM = 57,
};

/** Checks that `number` is a ptxjit_node_kind. */
PTXJIT_API ptxjit_status ptxjit_node_kind_try_from(uint32_t number, ptxjit_node_kind *out,
                                                   ptxjit_error **error);
/** The value's name, such as "LineMarker", or NULL for an unknown value. */
PTXJIT_API const char *ptxjit_node_kind_name(ptxjit_node_kind value);
/** Finds a value by its exact name. */
PTXJIT_API ptxjit_status ptxjit_node_kind_from_name(const char *name, ptxjit_node_kind *out,
                                                    ptxjit_error **error);
/** Every value, in a static array of `*count` elements. */
PTXJIT_API const ptxjit_node_kind *ptxjit_node_kind_values(size_t *count);

/** A parsed module. It keeps everything but comments and spacing, and points into its text.
 * Immutable. */
typedef struct ptxjit_tree ptxjit_tree;
/** A node. It belongs to its tree. */
typedef struct ptxjit_node ptxjit_node;

/** A piece of a tree's text, with no NUL after it. A plain value, whose layout never changes. */
typedef struct ptxjit_text {
    /** The first byte. Never NULL. */
    const char *data;
    /** How many bytes there are. */
    size_t size;
} ptxjit_text;

/**
 * Copies and parses PTX text, with or without a final NUL. Errors call it `name`, which may be
 * NULL. The text may be up to 2 GiB long, and blocks and expressions may nest 128 deep.
 */
PTXJIT_API ptxjit_status ptxjit_tree_parse(const void *text, size_t size, const char *name,
                                           ptxjit_tree **out, ptxjit_error **error);
/** Like ptxjit_tree_parse, but the text is not copied. It must outlive the tree, unchanged. */
PTXJIT_API ptxjit_status ptxjit_tree_parse_borrowed(const void *text, size_t size, const char *name,
                                                    ptxjit_tree **out, ptxjit_error **error);
/** Like ptxjit_tree_parse, for the contents of a file. */
PTXJIT_API ptxjit_status ptxjit_tree_parse_file(const char *path, ptxjit_tree **out,
                                                ptxjit_error **error);
/** Frees a tree. */
PTXJIT_API void ptxjit_tree_free(ptxjit_tree *tree);

/** The MODULE node. */
PTXJIT_API const ptxjit_node *ptxjit_tree_root(const ptxjit_tree *tree);
/** The input, without final NULs. Offsets count from its start, which may be a byte-order mark. */
PTXJIT_API ptxjit_text ptxjit_tree_input(const ptxjit_tree *tree);
/** A node's part of the input. */
PTXJIT_API ptxjit_text ptxjit_tree_text(const ptxjit_tree *tree, const ptxjit_node *node);
/** The bytes that the nodes take. */
PTXJIT_API size_t ptxjit_tree_memory_size(const ptxjit_tree *tree);
/** Writes a node, or the whole module if `node` is NULL, as PTX in a standard layout. */
PTXJIT_API ptxjit_status ptxjit_tree_print(const ptxjit_tree *tree, const ptxjit_node *node,
                                           ptxjit_bytes **out, ptxjit_error **error);

/** What the node is. */
PTXJIT_API ptxjit_node_kind ptxjit_node_get_kind(const ptxjit_node *node);
/** The offset of its first byte. */
PTXJIT_API size_t ptxjit_node_start(const ptxjit_node *node);
/** The offset past its last byte. A statement includes its semicolon. */
PTXJIT_API size_t ptxjit_node_end(const ptxjit_node *node);
/** The child after `previous`, or the first if that is NULL. NULL after the last. */
PTXJIT_API const ptxjit_node *ptxjit_node_next_child(const ptxjit_node *parent,
                                                     const ptxjit_node *previous);
/** The first child of a kind, or NULL. */
PTXJIT_API const ptxjit_node *ptxjit_node_find_child(const ptxjit_node *parent,
                                                     ptxjit_node_kind kind);

/** One declared variable or parameter. Words keep their dots, and an absent one is empty. */
typedef struct ptxjit_variable_decl {
    /** Set this to sizeof(ptxjit_variable_decl), which lets the struct grow. */
    size_t struct_size;
    /** The name. For a range like %r<5> it is the stem. */
    ptxjit_text name;
    /** The offset of the name. */
    size_t name_start;
    /** Such as ".global", without any "::" part. */
    ptxjit_text state_space;
    /** Such as ".visible". */
    ptxjit_text linkage;
    /** The element type, such as ".u32". */
    ptxjit_text type;
    /** The initial value, an operand, or NULL. */
    const ptxjit_node *init;
    /** The product of the dimensions: 1 if there are none, and 0 if one is left empty. */
    uint64_t element_count;
    /** The 5 of %r<5>, if has_range is set. */
    uint64_t range;
    /** The variable's own .align, not that of what a .ptr points to, or 0. */
    uint32_t alignment;
    /** The 4 of .v4, or 0. */
    uint32_t vector;
    /** How many pairs of brackets follow the name. */
    uint32_t dimension_count;
    /** Whether the name has a range. */
    bool has_range;
    /** Whether it has .attribute(.managed). */
    bool managed;
    /** Set to 0. */
    uint8_t reserved[2];
} ptxjit_variable_decl;

/** Describes one DECLARATOR child of a VARIABLE. Fails if a number in it is out of range. */
PTXJIT_API ptxjit_status ptxjit_tree_variable_decl(const ptxjit_tree *tree,
                                                   const ptxjit_node *variable,
                                                   const ptxjit_node *declarator,
                                                   ptxjit_variable_decl *out, ptxjit_error **error);

/** The type of a constant expression. */
typedef uint32_t ptxjit_constant_type;
enum {
    PTXJIT_CONSTANT_TYPE_SIGNED = 0,
    PTXJIT_CONSTANT_TYPE_UNSIGNED = 1,
    /** Only a 0f literal, perhaps with a sign. */
    PTXJIT_CONSTANT_TYPE_SINGLE = 2,
    PTXJIT_CONSTANT_TYPE_DOUBLE = 3,
};

/** Checks that `number` is a ptxjit_constant_type. */
PTXJIT_API ptxjit_status ptxjit_constant_type_try_from(uint32_t number, ptxjit_constant_type *out,
                                                       ptxjit_error **error);
/** The value's name, such as "Signed", or NULL for an unknown value. */
PTXJIT_API const char *ptxjit_constant_type_name(ptxjit_constant_type value);
/** Finds a value by its exact name. */
PTXJIT_API ptxjit_status ptxjit_constant_type_from_name(const char *name, ptxjit_constant_type *out,
                                                        ptxjit_error **error);
/** Every value, in a static array of `*count` elements. */
PTXJIT_API const ptxjit_constant_type *ptxjit_constant_type_values(size_t *count);

/**
 * Works out a literal or a constant expression as ptxas does. `bits` gets a 64-bit integer, or the
 * bits of a float or a double. Fails with INVALID_ARGUMENT on anything
 * else: a name other than WARP_SZ, a division by zero, or a literal that is out of range. Making
 * the error counts the lines up to the operand, so pass NULL for it when trying many.
 */
PTXJIT_API ptxjit_status ptxjit_tree_evaluate(const ptxjit_tree *tree, const ptxjit_node *operand,
                                              ptxjit_constant_type *type, uint64_t *bits,
                                              ptxjit_error **error);

PTXJIT_END_DECLS

#endif
