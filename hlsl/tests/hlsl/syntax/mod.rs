//! Reading and printing.

mod files;
mod limits;
mod parser;
mod preprocessor;
mod round_trip;

use hlslsmith_hlsl::diagnostic::{Code, Diagnostic};
use hlslsmith_hlsl::options::Options;
use hlslsmith_hlsl::source::Sources;
use hlslsmith_hlsl::syntax::{self, ast::File};

fn parse(text: &str) -> Result<File, Diagnostic> {
    syntax::parse(&mut Sources::new("test.hlsl", text), &Options::default())
}

fn one_line(file: &File) -> String {
    syntax::print(file).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// What `text` prints as, on one line.
#[track_caller]
fn reprint(text: &str) -> String {
    let render = |error: Diagnostic| panic!("{}", error.render(&Sources::new("test.hlsl", text), false));
    one_line(&parse(text).unwrap_or_else(render))
}

/// The kind of the error in `text`, and its place and message.
#[track_caller]
fn refusal(text: &str) -> (Code, String) {
    let error = parse(text).expect_err("the text is refused");
    (error.code, error.summary(&Sources::new("", text)))
}

fn with_large_stack(work: impl FnOnce() + Send + 'static) {
    let thread = std::thread::Builder::new().stack_size(hlslsmith_hlsl::limits::STACK_BYTES).spawn(work);
    thread.expect("a thread starts").join().expect("the test passes");
}
