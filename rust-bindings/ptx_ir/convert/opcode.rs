//! An opcode and its modifiers.
//!
//! A variant is given only the forms that the original gives it, so a program never meets an `Add`
//! that hides a `.cc`. Every other form is `Other`, which keeps each word.

use either::Either;

use super::word;
use crate::ptx_ir::{Opcode, Type};

pub(super) fn opcode(name: &str, modifiers: &[&str]) -> Opcode {
    let mut rest = Modifiers(modifiers);
    match variant(name, &mut rest) {
        Some(opcode) if rest.0.is_empty() => opcode,
        _ => Opcode::Other {
            name: name.to_owned(),
            modifiers: modifiers.iter().map(|&word| word.to_owned()).collect(),
        },
    }
}

/// The modifiers that have no place yet.
struct Modifiers<'a>(&'a [&'a str]);

impl Modifiers<'_> {
    /// Takes the next word if it has a meaning.
    fn take<T>(&mut self, meaning: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        let (first, rest) = self.0.split_first()?;
        let value = meaning(first)?;
        self.0 = rest;
        Some(value)
    }

    fn one_of(&mut self, words: &[&str]) -> Option<&mut Self> {
        self.take(|word| words.contains(&word).then_some(()))?;
        Some(self)
    }

    fn all_of(&mut self, words: &[&str]) -> Option<&mut Self> {
        let (first, rest) = self.0.split_at_checked(words.len())?;
        (first == words).then(|| {
            self.0 = rest;
            self
        })
    }

    fn flag(&mut self, word: &str) -> bool {
        self.all_of(&[word]).is_some()
    }

    fn ty(&mut self) -> Option<Type> {
        self.take(word::ty)
    }

    /// Skips what comes before a type.
    fn first_type(&mut self) -> Option<Type> {
        loop {
            if let Some(ty) = self.ty() {
                return Some(ty);
            }
            self.0 = self.0.get(1..)?;
        }
    }
}

/// Fields are filled in the order that their words are written.
fn variant(name: &str, m: &mut Modifiers<'_>) -> Option<Opcode> {
    Some(match name {
        "mov" => Opcode::Mov(m.ty()?),
        "and" => Opcode::And(m.ty()?),
        "or" => Opcode::Or(m.ty()?),
        "xor" => Opcode::XOr(m.ty()?),
        "not" => Opcode::Not(m.ty()?),
        "shl" => Opcode::Shl(m.ty()?),
        "shr" => Opcode::Shr(m.ty()?),
        "min" => Opcode::Min(m.ty()?),
        "max" => Opcode::Max(m.ty()?),
        "rem" => Opcode::Rem(m.ty()?),
        "clz" => Opcode::Clz(m.ty()?),
        "popc" => Opcode::PopC(m.ty()?),
        "bfe" => Opcode::Bfe(m.ty()?),
        "selp" => Opcode::Selp(m.ty()?),
        "ld" => Opcode::Ld(m.first_type()?),
        "ldu" => Opcode::Ldu(m.first_type()?),
        "st" => Opcode::St(m.first_type()?),
        "atom" => Opcode::Atom(m.first_type()?),
        "tex" => Opcode::Tex(m.first_type()?, m.ty()?),
        "ret" => Opcode::Ret,
        "exit" => Opcode::Exit,
        "bra" => {
            m.flag(".uni");
            Opcode::Bra
        }
        "membar" => m.one_of(&[".cta", ".gl", ".sys"]).map(|_| Opcode::Membar)?,
        "cp" => {
            let skipped = [
                ".async",
                ".cg",
                ".shared",
                ".global",
                ".commit_group",
                ".wait_group",
            ];
            while m.one_of(&skipped).is_some() {}
            Opcode::Cp
        }
        "vote" => Opcode::Vote(m.one_of(&[".all", ".any", ".uni", ".ballot"])?.ty()?),
        "shfl" => Opcode::Shfl(m.all_of(&[".sync", ".bfly"])?.ty()?),
        "isspacep" => Opcode::IsSpaceP(m.take(word::state_space)?),
        "setp" => Opcode::Setp(m.take(word::comparison)?, m.ty()?),
        "set" => Opcode::Set {
            cmp_op: m.take(word::comparison)?,
            ftz: m.flag(".ftz"),
            dtype: m.ty()?,
            stype: m.ty()?,
        },
        "slct" => Opcode::Slct {
            ftz: m.flag(".ftz"),
            dtype: m.ty()?,
            stype: m.ty()?,
        },
        "shf" => Opcode::Shf {
            direction: m.take(word::shift_direction)?,
            mode: m.take(word::shift_mode).filter(|_| m.flag(".b32"))?,
        },
        "cvt" => Opcode::Cvt {
            rounding: m
                .take(word::rounding)
                .map(Either::Left)
                .or_else(|| m.take(word::integer_rounding).map(Either::Right)),
            saturate: m.flag(".sat"),
            from: m.ty()?,
            to: m.ty()?,
        },
        "cvta" => Opcode::Cvta {
            to: m.flag(".to"),
            state_space: m.take(word::state_space)?,
            size: m.ty()?,
        },
        "mma" => Opcode::Mma {
            shape: m.all_of(&[".sync", ".aligned"])?.take(word::mma_shape)?,
            dtype: m.all_of(&[".row", ".col"])?.ty()?,
            atype: m.ty()?,
            btype: m.ty()?,
            ctype: m.ty()?,
        },
        "ldmatrix" => {
            let shape = m.all_of(&[".sync", ".aligned"])?.take(word::matrix_shape)?;
            let xnum = m.take(word::matrix_count)?;
            m.flag(".trans");
            Opcode::LdMatrix {
                shape,
                xnum,
                shared: m.flag(".shared"),
                ty: m.ty()?,
            }
        }
        _ => arithmetic(name, m)?,
    })
}

fn arithmetic(name: &str, m: &mut Modifiers<'_>) -> Option<Opcode> {
    Some(match name {
        "add" => Opcode::Add {
            rnd: m.flag(".rn"),
            ftz: m.flag(".ftz"),
            saturate: m.flag(".sat"),
            ty: m.ty()?,
        },
        "sub" => Opcode::Sub {
            ftz: m.flag(".ftz"),
            ty: m.ty()?,
        },
        "mul" => Opcode::Mul {
            mode: m.take(word::mul_mode),
            rounding: m.take(word::rounding),
            ftz: m.flag(".ftz"),
            saturate: m.flag(".sat"),
            ty: m.ty()?,
        },
        "mul24" => Opcode::Mul24 {
            mode: m.take(word::mul_mode),
            ty: m.ty()?,
        },
        "mad" => Opcode::Mad {
            mode: m.take(word::mul_mode),
            rounding: m.take(word::rounding),
            ftz: m.flag(".ftz"),
            sat: m.flag(".sat"),
            ty: m.ty()?,
        },
        "fma" => Opcode::Fma {
            rounding: m.take(word::rounding),
            ftz: m.flag(".ftz"),
            ty: m.ty()?,
        },
        "div" => Opcode::Div {
            full: m.flag(".full"),
            approx: m.flag(".approx"),
            rounding: m.take(word::rounding),
            ftz: m.flag(".ftz"),
            ty: m.ty()?,
        },
        "abs" => Opcode::Abs {
            ftz: m.flag(".ftz"),
            ty: m.ty()?,
        },
        "neg" => Opcode::Neg {
            ftz: m.flag(".ftz"),
            ty: m.ty()?,
        },
        "rcp" => Opcode::Rcp {
            approx: m.flag(".approx"),
            rounding: m.take(word::rounding),
            ftz: m.flag(".ftz"),
            ty: m.ty()?,
        },
        "sqrt" => Opcode::Sqrt {
            approx: m.flag(".approx"),
            rounding: m.take(word::rounding),
            ftz: m.flag(".ftz"),
            ty: m.ty()?,
        },
        "rsqrt" => Opcode::RSqrt {
            approx: m.flag(".approx"),
            rounding: m.take(word::rounding),
            ftz: m.flag(".ftz"),
            ty: m.ty()?,
        },
        "sin" => Opcode::Sin {
            approx: m.flag(".approx"),
            ftz: m.flag(".ftz"),
            ty: m.ty()?,
        },
        "cos" => Opcode::Cos {
            approx: m.flag(".approx"),
            ftz: m.flag(".ftz"),
            ty: m.ty()?,
        },
        "ex2" => Opcode::Ex2 {
            ftz: m.all_of(&[".approx"])?.flag(".ftz"),
            ty: m.ty()?,
        },
        "lg2" => Opcode::Lg2 {
            ftz: m.all_of(&[".approx"])?.flag(".ftz"),
            ty: m.ty()?,
        },
        _ => return None,
    })
}
