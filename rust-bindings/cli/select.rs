//! `ptxjit select`

use std::io::{self, Write};

use ptxjit::{Arch, Image, Selection};
use serde_json::{Value, json};

use crate::failure::{Failure, Outcome};
use crate::flags::Fallback;
use crate::input::Input;
use crate::{images, output};

#[derive(clap::Args)]
pub struct Select {
    #[command(flatten)]
    input: Input,
    /// The GPU's architecture, written sm_90, compute_90 or 90
    #[arg(short, long)]
    target: Arch,
    /// What to take when a fatbin has no cubin for exactly the target
    #[arg(long, value_name = "STRATEGY")]
    fallback: Option<Fallback>,
    /// Look only at this fatbin, from 0
    #[arg(long, value_name = "N")]
    fatbin: Option<usize>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// A fatbin's number, and the choice among its images.
struct Choice {
    fatbin: usize,
    selection: Selection,
}

impl Select {
    pub fn execute(self) -> Outcome {
        let bundle = self.input.bundle()?;
        let choose = |fatbin| -> Outcome<Choice> {
            let selection = bundle.select(fatbin, self.target, self.fallback.map(Into::into))?;
            Ok(Choice { fatbin, selection })
        };
        let choices = match self.fatbin {
            Some(fatbin) => vec![choose(fatbin)?],
            None => (0..bundle.fatbin_count())
                .map(choose)
                .collect::<Outcome<_>>()?,
        };
        // The first fatbin with an image for the target speaks for the file.
        let lead = choices
            .iter()
            .find(|choice| choice.selection.chosen().is_some());
        let lead = lead.unwrap_or(&choices[0]);
        let verdict = lead.selection.check();

        if self.json {
            let mut report = lead.to_json();
            report["target"] = self.target.to_string().into();
            report["fatbins"] = choices.iter().map(Choice::to_json).collect();
            output::print_json(&report)?;
        } else if verdict.is_ok() {
            let numbered = bundle.fatbin_count() > 1;
            output::print(|out| {
                choices
                    .iter()
                    .try_for_each(|choice| choice.write(out, numbered))
            })?;
        }
        verdict.map_err(|error| match choices.len() {
            1 => error.into(),
            count => Failure::Work(format!(
                "{error}\nnote: that is the first of {count} fatbins, and none has an image for {}; \
                 --fatbin N shows another",
                self.target
            )),
        })
    }
}

impl Choice {
    fn to_json(&self) -> Value {
        let chosen = self.selection.chosen();
        let candidates = self.selection.candidates().map(|candidate| {
            let mut image = images::image_json(candidate.image);
            image["chosen"] = (chosen.map(Image::index) == Some(candidate.image.index())).into();
            image["usable"] = candidate.usable.into();
            image["reason"] = candidate.reason.into();
            image
        });
        json!({
            "fatbin": self.fatbin,
            "chosen": chosen.map(images::image_json),
            "images": candidates.collect::<Value>(),
        })
    }

    fn write(&self, out: &mut dyn Write, numbered: bool) -> io::Result<()> {
        if numbered {
            write!(out, "fatbin {}, ", self.fatbin)?;
        }
        let chosen = self.selection.chosen().map(images::describe);
        writeln!(out, "chosen: {}", chosen.as_deref().unwrap_or("nothing"))?;
        for line in self.selection.to_string().lines() {
            writeln!(out, "  {}", line.trim_start())?;
        }
        Ok(())
    }
}
