//! `ptxjit inspect`

use std::io::{self, Write};

use ptxjit::jit::JitInputType;
use ptxjit::{Join, Signature, Source, Symbol};
use serde_json::{Value, json};

use crate::failure::Outcome;
use crate::input::Input;
use crate::why::{Why, joins_json};
use crate::{images, output};

#[derive(clap::Args)]
pub struct Inspect {
    #[command(flatten)]
    input: Input,
    /// Say what makes this kernel, by symbol or C++ name, share its unit
    #[arg(long, value_name = "KERNEL")]
    why: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Inspect {
    pub fn execute(self) -> Outcome {
        if let Some(kernel) = &self.why {
            return self.explain(kernel);
        }
        let bundle = self.input.bundle()?;
        match bundle.images().next() {
            // The input may be a pipe, which cannot be read again.
            Some(ptx) if bundle.input_type() == JitInputType::Ptx => {
                self.list_ptx(&Source::from_bytes(&ptx.extract()?, &self.input.name())?)
            }
            _ if self.json => output::print_json(&images::bundle_json(&bundle)),
            _ => output::print(|out| images::write_bundle(out, &bundle)),
        }
    }

    fn explain(&self, kernel: &str) -> Outcome {
        let source = self.input.source()?;
        let why = Why::new(&source, kernel)?;
        if self.json {
            output::print_json(&why.to_json())
        } else {
            output::print(|out| why.write(out))
        }
    }

    fn list_ptx(&self, source: &Source) -> Outcome {
        source.check_outline()?;
        let listing = Listing::new(source)?;
        if self.json {
            output::print_json(&listing.to_json())
        } else {
            output::print(|out| listing.write(out))
        }
    }
}

struct Listing<'a> {
    source: &'a Source,
    kernels: Vec<Entry<'a>>,
    unit_count: usize,
    /// For each unit.
    joins: Vec<Vec<Join>>,
    whole_reason: Option<String>,
}

struct Entry<'a> {
    signature: Signature<'a>,
    /// Only where it differs from the symbol.
    cpp_name: Option<String>,
    unit: usize,
}

impl<'a> Entry<'a> {
    fn new(source: &Source, signature: Signature<'a>) -> ptxjit::Result<Self> {
        Ok(Self {
            signature,
            cpp_name: Some(signature.cpp_name()?).filter(|name| name != signature.name()),
            unit: source.unit_of(signature.name())?,
        })
    }
}

impl<'a> Listing<'a> {
    fn new(source: &'a Source) -> ptxjit::Result<Self> {
        Ok(Self {
            source,
            kernels: source
                .kernels()
                .map(|kernel| Entry::new(source, kernel))
                .collect::<ptxjit::Result<_>>()?,
            unit_count: source.unit_count()?,
            joins: (0..source.unit_count()?)
                .map(|unit| source.unit_joins(unit))
                .collect::<ptxjit::Result<_>>()?,
            whole_reason: source.whole_reason()?.map(String::from),
        })
    }

    fn to_json(&self) -> Value {
        let kernels = self.kernels.iter().map(|kernel| {
            json!({
                "name": kernel.signature.name(),
                "cpp_name": kernel.cpp_name,
                "params": kernel.signature.params().map(symbol_json).collect::<Value>(),
                "unit": kernel.unit,
            })
        });
        json!({
            "type": "ptx",
            "version": self.source.version().map(|version| version.to_string()),
            "target": self.source.target().map(|arch| arch.to_string()),
            "address_size": self.source.address_size(),
            "unit_count": self.unit_count,
            "units": self.joins.iter().map(|joins| json!({"joins": joins_json(joins)})).collect::<Value>(),
            "whole_reason": self.whole_reason,
            "kernels": kernels.collect::<Value>(),
            "variables": self.source.variables().map(symbol_json).collect::<Value>(),
        })
    }

    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        if let Some(version) = self.source.version() {
            writeln!(out, "version: {version}")?;
        }
        if let Some(target) = self.source.target() {
            writeln!(out, "target: {target}")?;
        }
        writeln!(out, "address size: {}", self.source.address_size())?;
        match &self.whole_reason {
            Some(reason) => writeln!(out, "units: {} ({reason})", self.unit_count)?,
            None => writeln!(out, "units: {}", self.unit_count)?,
        }

        writeln!(out, "kernels: {}", self.kernels.len())?;
        let width = self.unit_count.saturating_sub(1).to_string().len();
        for kernel in &self.kernels {
            let (unit, name) = (kernel.unit, kernel.signature.name());
            let params: Vec<_> = kernel.signature.params().map(type_text).collect();
            writeln!(out, "  unit {unit:>width$}  {name}({})", params.join(", "))?;
            if let Some(cpp_name) = &kernel.cpp_name {
                writeln!(out, "       {:width$}  = {cpp_name}", "")?;
            }
        }

        writeln!(out, "variables: {}", self.source.variables().len())?;
        for variable in self.source.variables() {
            let range = variable
                .range()
                .map(|count| format!("<{count}>"))
                .unwrap_or_default();
            let (space, name) = (variable.space(), variable.name());
            writeln!(out, "  .{space} {name}{range}: {}", type_text(variable))?;
        }
        Ok(())
    }
}

fn symbol_json(symbol: Symbol<'_>) -> Value {
    json!({
        "name": symbol.name(),
        "space": symbol.space(),
        "type": symbol.element_type(),
        "size": symbol.size(),
        "alignment": symbol.alignment(),
        "range": symbol.range(),
    })
}

/// The type, with the size wherever the type's name does not give it.
fn type_text(symbol: Symbol<'_>) -> String {
    let element = symbol.element_type();
    let bits = element
        .trim_start_matches(char::is_alphabetic)
        .parse::<u64>();
    match symbol.size() {
        Some(size) if bits.map(|bits| bits / 8) != Ok(size) => format!(".{element} [{size} bytes]"),
        _ => format!(".{element}"),
    }
}
