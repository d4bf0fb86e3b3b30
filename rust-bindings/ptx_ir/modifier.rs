//! The modifiers that opcodes carry as enums.

/// How a floating-point result is rounded.
#[derive(Debug)]
pub enum FloatRoundingMode {
    /// `.rn`: to the nearest, with ties to even.
    Rn,
    /// `.rna`: to the nearest, with ties away from zero.
    Rna,
    /// `.rz`: toward zero.
    Rz,
    /// `.rm`: down.
    Rm,
    /// `.rp`: up.
    Rp,
}

/// How a floating-point value is rounded to a whole number.
#[derive(Debug)]
pub enum IntegerRoundingMode {
    /// `.rni`: to the nearest, with ties to even.
    Rni,
    /// `.rzi`: toward zero.
    Rzi,
    /// `.rmi`: down.
    Rmi,
    /// `.rpi`: up.
    Rpi,
}

/// Which part of an integer product is kept.
#[derive(Debug)]
pub enum MulMode {
    /// `.hi`
    Hi,
    /// `.lo`
    Lo,
    /// `.wide`
    Wide,
}

/// Which way `shf` shifts.
#[derive(Debug)]
pub enum ShfDirection {
    /// `.l`
    Left,
    /// `.r`
    Right,
}

/// What `shf` does with a count past 32.
#[derive(Debug)]
pub enum ShfMode {
    /// `.wrap`
    Wrap,
    /// `.clamp`
    Clamp,
}

/// The comparison of `set` and `setp`.
///
/// The `Unsigned` names are the original's. In PTX those comparisons are *unordered*: true if
/// either side is NaN.
#[derive(Debug, Clone, Copy)]
pub enum PredicateOp {
    /// `.lt`
    LessThan,
    /// `.le`
    LessEqual,
    /// `.gt`
    GreaterThan,
    /// `.ge`
    GreaterEqual,
    /// `.eq`
    Equal,
    /// `.ne`
    NotEqual,
    /// `.equ`
    EqualUnsigned,
    /// `.neu`
    NotEqualUnsigned,
    /// `.ltu`
    LessThanUnsigned,
    /// `.leu`
    LessEqualUnsigned,
    /// `.gtu`
    GreaterThanUnsigned,
    /// `.geu`
    GreaterEqualUnsigned,
}

/// The shape of an `mma`.
#[derive(Debug)]
pub enum Shape3 {
    /// `.m16n8k8`
    M16N8K8,
    /// `.m16n8k16`
    M16N8K16,
    /// `.m16n8k32`
    M16N8K32,
}

/// The shape of an `ldmatrix`.
#[derive(Debug)]
pub enum Shape2 {
    /// `.m8n8`
    M8N8,
    /// `.m8n16`
    M8N16,
    /// `.m16n8`. Parsing never gives it, as in the original.
    M16N8,
    /// `.m16n16`. Parsing never gives it, as in the original.
    M16N16,
}
