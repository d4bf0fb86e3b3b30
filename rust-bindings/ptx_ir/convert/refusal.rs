//! Why a text gives no module, in the two forms that the API reports.

use std::path::Path;

use codespan_reporting::diagnostic::{Diagnostic, Label};
use codespan_reporting::files::SimpleFiles;
use codespan_reporting::term::{self, termcolor::Buffer};

use crate::Error;
use crate::ptx::Node;
use crate::ptx_ir::Span;

pub(in crate::ptx_ir) struct Refusal {
    message: String,
    span: Option<Span>,
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        // The later lines quote the source, which the label does for a diagnostic.
        let cause = error.message().lines().next().unwrap_or_default();
        Self {
            message: cause.to_owned(),
            span: error.span(),
        }
    }
}

impl Refusal {
    pub(super) fn at(node: Node<'_>, message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            span: Some(node.span()),
        }
    }

    pub(in crate::ptx_ir) fn into_diagnostic(
        self,
        source: &str,
        file_id: usize,
    ) -> Diagnostic<usize> {
        let label = self.span.map(|span| {
            // The parser points at bytes, and callers slice the source with the range.
            let boundary = |&offset: &usize| source.is_char_boundary(offset);
            let start = (0..=span.start).rfind(boundary).unwrap_or(0);
            let end = (span.end..source.len()).find(boundary);
            Label::primary(file_id, start..end.unwrap_or(source.len()))
        });
        Diagnostic::error()
            .with_message(self.message)
            .with_labels(label.into_iter().collect())
    }

    pub(in crate::ptx_ir) fn render(self, path: &Path, input: &[u8]) -> String {
        // One byte for each that is not UTF-8, so that the span still fits.
        let mut source = String::new();
        for chunk in input.utf8_chunks() {
            source.push_str(chunk.valid());
            source.extend(chunk.invalid().iter().map(|_| '?'));
        }
        let mut files = SimpleFiles::new();
        let file_id = files.add(path.to_string_lossy(), &source);
        let diagnostic = self.into_diagnostic(&source, file_id);
        let mut out = Buffer::no_color();
        match term::emit(&mut out, &term::Config::default(), &files, &diagnostic) {
            Ok(()) => String::from_utf8_lossy(out.as_slice()).into_owned(),
            Err(_) => diagnostic.message,
        }
    }
}
