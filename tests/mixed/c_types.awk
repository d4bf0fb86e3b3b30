# Lists the enums' constants and the structs of the public headers, as two X macros.
/^typedef uint32_t ptxjit_/ { type = $3; sub(/;/, "", type) }
/^enum \{/ { inside = type != "" }
inside && $1 ~ /^PTXJIT_/ {
    name = $1
    sub(/,/, "", name)
    constants = constants " \\\n    X(" type ", " name ")"
}
/^\};/ { inside = 0; type = "" }
/^typedef struct ptxjit_[a-z_0-9]* \{/ { structs = structs " \\\n    X(" $3 ")" }
END { print "#pragma once\n#define C_CONSTANTS(X)" constants "\n#define C_STRUCTS(X)" structs }
