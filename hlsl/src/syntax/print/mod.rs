//! Syntax tree to text: two spaces an indent, one statement a line.
//!
//! Parsing what was printed gives the same tree, spans aside.

mod expr;
mod item;
mod stmt;

use std::fmt;

use super::ast::*;
use super::precedence::Precedence;

/// The text of `file`, with braces round every body and a blank line round every definition.
pub fn print(file: &File) -> String {
    print_with(file, Style::Spacious).text
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Style {
    #[default]
    Spacious,
    /// For bug reports: no blank lines, no braces round a lone simple statement, and a struct or a function with
    /// little in it on one line.
    Compact,
}

/// Printed text, and where its statements and declarations came from.
#[derive(Clone, Debug, Default)]
pub struct Printed {
    pub text: String,
    /// The span of each statement, and of the name of each variable and function, with the offset in `text` at which it
    /// now stands. Nodes that are nowhere are left out.
    pub origins: Vec<(crate::source::Span, usize)>,
}

pub fn print_with(file: &File, style: Style) -> Printed {
    let mut printer = Printer { style, out: String::with_capacity(400 * file.items.len()), ..Printer::default() };
    printer.items(&file.items);
    if !printer.out.is_empty() {
        printer.out.push('\n');
    }
    Printed { text: printer.out, origins: printer.origins }
}

/// Indentation stops growing here, so that the text of a deep tree stays linear in its size.
const DEEPEST_INDENT: usize = 40;
/// The longest line that [`Style::Compact`] makes by joining.
const JOINED_WIDTH: usize = 80;

#[derive(Default)]
struct Printer {
    out: String,
    indent: usize,
    style: Style,
    origins: Vec<(crate::source::Span, usize)>,
}

impl Printer {
    fn put(&mut self, text: &str) {
        self.out.push_str(text);
    }

    fn put_fmt(&mut self, arguments: fmt::Arguments) {
        fmt::Write::write_fmt(&mut self.out, arguments).expect("writing to a string cannot fail");
    }

    /// Starts a line. Lines are ended by whatever comes next.
    fn line(&mut self) {
        if !self.out.is_empty() {
            self.out.push('\n');
        }
        self.out.extend(std::iter::repeat_n(' ', 2 * self.indent.min(DEEPEST_INDENT)));
    }

    fn origin(&mut self, span: crate::source::Span) {
        if !span.is_nowhere() {
            self.origins.push((span, self.out.len()));
        }
    }

    fn separated<T>(&mut self, list: &[T], mut each: impl FnMut(&mut Self, &T)) {
        for (index, element) in list.iter().enumerate() {
            if index > 0 {
                self.put(", ");
            }
            each(self, element);
        }
    }

    /// `{`, the lines that `inside` prints, and `}`.
    fn braces(&mut self, inside: impl FnOnce(&mut Self)) {
        self.put("{");
        let opened = self.out.len();
        self.indent += 1;
        inside(self);
        self.indent -= 1;
        if self.out.len() > opened {
            self.line();
        }
        self.put("}");
    }

    /// In the compact style, puts all that was printed since `start` on one line, if it fits.
    fn join_from(&mut self, start: usize) {
        if self.style != Style::Compact || self.out.len() - start > 2 * JOINED_WIDTH {
            return;
        }
        let squeeze = |text: &str| {
            let (first, rest) = text.split_at(text.find('\n').unwrap_or(text.len()));
            rest.split('\n').skip(1).fold(first.to_owned(), |joined, line| joined + " " + line.trim_start())
        };
        let joined = squeeze(&self.out[start..]);
        let column = start - self.out[..start].rfind('\n').map_or(0, |at| at + 1);
        if column + joined.len() <= JOINED_WIDTH {
            for (_, offset) in self.origins.iter_mut().rev().take_while(|(_, offset)| *offset > start) {
                *offset = start + squeeze(&self.out[start..*offset]).len();
            }
            self.out.replace_range(start.., &joined);
        }
    }
}

macro_rules! display {
    ($($node:ty => |$printer:ident, $value:ident| $body:expr;)*) => {$(
        impl fmt::Display for $node {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let (mut $printer, $value) = (Printer::default(), self);
                $body;
                f.write_str(&$printer.out)
            }
        }
    )*};
}

display! {
    Expr => |printer, expr| printer.expr(expr, Precedence::Comma);
    Path => |printer, path| printer.path(path);
    TypeName => |printer, ty| printer.type_name(ty);
    Stmt => |printer, stmt| printer.stmt(stmt);
    Item => |printer, item| printer.item(item);
}
