//! The words that stand for a variant.

use crate::ptx_ir::{
    FloatRoundingMode, IntegerRoundingMode, LinkingDirective, MulMode, PredicateOp, Shape2, Shape3,
    ShfDirection, ShfMode, SpecialReg, StateSpace, Type,
};

macro_rules! lookup {
    ($function:ident -> $enum:ident { $($word:pat => $variant:ident,)* }) => {
        pub(super) fn $function(word: &str) -> Option<$enum> {
            match word {
                $($word => Some($enum::$variant),)*
                _ => None,
            }
        }
    };
}

lookup!(ty -> Type {
    ".b8" => B8, ".b16" => B16, ".b32" => B32, ".b64" => B64, ".b128" => B128, ".s8" => S8,
    ".s16" => S16, ".s32" => S32, ".s64" => S64, ".u8" => U8, ".u16" => U16, ".u32" => U32,
    ".u64" => U64, ".f16" => F16, ".f32" => F32, ".f64" => F64, ".bf16" => Bf16, ".tf32" => Tf32,
    ".pred" => Pred, ".f16x2" => F16x2, ".bf16x2" => Bf16x2, ".f32x2" => F32x2, ".s16x2" => S16x2,
    ".u16x2" => U16x2,
});

/// Like [`ty`], with the opaque types that the original takes for `U32`.
pub(super) fn declared_type(word: &str) -> Option<Type> {
    ty(word).or_else(|| matches!(word, ".texref" | ".samplerref" | ".surfref").then_some(Type::U32))
}

lookup!(state_space -> StateSpace {
    ".reg" => Reg, ".sreg" => SReg, ".const" => Const, ".global" => Global, ".local" => Local,
    ".param" => Param, ".shared" => Shared, ".tex" => Tex,
});

lookup!(linkage -> LinkingDirective {
    ".extern" => Extern, ".visible" => Visible, ".weak" => Weak, ".common" => Common,
});

lookup!(rounding -> FloatRoundingMode {
    ".rn" => Rn, ".rna" => Rna, ".rz" => Rz, ".rm" => Rm, ".rp" => Rp,
});

lookup!(integer_rounding -> IntegerRoundingMode {
    ".rni" => Rni, ".rzi" => Rzi, ".rmi" => Rmi, ".rpi" => Rpi,
});

lookup!(mul_mode -> MulMode {
    ".hi" => Hi, ".lo" => Lo, ".wide" => Wide,
});

lookup!(shift_direction -> ShfDirection {
    ".l" => Left, ".r" => Right,
});

lookup!(shift_mode -> ShfMode {
    ".wrap" => Wrap, ".clamp" => Clamp,
});

lookup!(comparison -> PredicateOp {
    ".lt" => LessThan, ".le" => LessEqual, ".gt" => GreaterThan, ".ge" => GreaterEqual,
    ".eq" => Equal, ".ne" => NotEqual, ".equ" => EqualUnsigned, ".neu" => NotEqualUnsigned,
    ".ltu" => LessThanUnsigned, ".leu" => LessEqualUnsigned, ".gtu" => GreaterThanUnsigned,
    ".geu" => GreaterEqualUnsigned,
});

lookup!(mma_shape -> Shape3 {
    ".m16n8k8" => M16N8K8, ".m16n8k16" => M16N8K16, ".m16n8k32" => M16N8K32,
});

lookup!(matrix_shape -> Shape2 {
    ".m8n8" => M8N8, ".m8n16" => M8N16,
});

pub(super) fn matrix_count(word: &str) -> Option<u32> {
    match word {
        ".x1" => Some(1),
        ".x2" => Some(2),
        ".x4" => Some(4),
        _ => None,
    }
}

/// `member` is empty, or such as `.x`.
#[inline]
pub(super) fn special_register(name: &str, member: &str) -> Option<SpecialReg> {
    use SpecialReg::*;
    let [whole, x, y, z] = match name {
        "%tid" => [ThreadId, ThreadIdX, ThreadIdY, ThreadIdZ],
        "%ntid" => [BlockDim, BlockDimX, BlockDimY, BlockDimZ],
        "%ctaid" => [BlockIdx, BlockIdxX, BlockIdxY, BlockIdxZ],
        "%nctaid" => [GridDim, GridDimX, GridDimY, GridDimZ],
        "%clock" if member.is_empty() => return Some(Clock),
        _ => return None,
    };
    match member {
        "" => Some(whole),
        ".x" => Some(x),
        ".y" => Some(y),
        ".z" => Some(z),
        _ => None,
    }
}
