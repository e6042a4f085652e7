//! The form of a table of methods.

use proc_macro2::{Ident, Span, TokenStream};

use super::fact::Fact;

pub struct Row {
    pub names: &'static [&'static str],
    pub facts: &'static [Fact],
    pub template: Option<Template>,
}

/// A few lines of Rust that say where a method's floats go, and are lowered in its place.
pub struct Template {
    pub on: Receiver,
    /// What the code calls the arguments: `a` and `b` are values, `f` and `g` are closures.
    pub operands: &'static [&'static str],
    pub code: fn(Call) -> TokenStream,
}

/// What a template applies to. The code calls it `v`, but for the last two.
#[derive(Clone, Copy, PartialEq)]
pub enum Receiver {
    SureFloat,
    /// A sequence, or a value of unknown type.
    Sequence,
    /// For a name that users' own types often have too. The runtime has siblings for where the type is unknown.
    SureSequence,
    /// An `Option`, a `Result`, a `bool`, or a value of unknown type.
    Optional,
    /// Only where the text shows it to be one, which leaves the name to users' own types.
    SureOptional,
    /// The `item` that an adapter passes on.
    Item,
    /// The `items` that a consumer loops over.
    Items,
}

/// What a template is told of the call.
pub struct Call<'a> {
    pub name: &'a Ident,
    pub span: Span,
    pub first: Argument,
    pub turbofish: TokenStream,
}

/// How an argument is written.
#[derive(Clone, Copy, PartialEq)]
pub enum Argument {
    Range,
    ClosureWithParameter,
    Other,
}

impl Template {
    pub fn write(&self, name: &Ident, first: Argument, turbofish: TokenStream) -> TokenStream {
        let span = name.span();
        (self.code)(Call {
            name,
            span,
            first,
            turbofish,
        })
    }

    pub fn is_closure(operand: &str) -> bool {
        matches!(operand, "f" | "g")
    }
}

/// A row is `names: [facts];`, or `names: [facts], Receiver(operands) => code;`. The pattern
/// before the rows takes apart the [`Call`] for their code.
macro_rules! rows {
    (|$call:pat_param| $($($name:ident)|+: [$($fact:expr),*] $(, $on:ident $operands:tt => $code:expr)?;)*) => {
        &[$(Row {
            names: &[$(stringify!($name)),+],
            facts: {
                #[allow(unused_imports, reason = "a row may have no facts")]
                use super::fact::Fact::*;
                &[$($fact),*]
            },
            template: rows!(@template $($on $operands, $call => $code)?),
        }),*]
    };
    (@template) => { None };
    (@template $on:ident($($operand:ident),*), $call:pat_param => $code:expr) => {
        Some(super::row::Template {
            on: super::row::Receiver::$on,
            operands: &[$(stringify!($operand)),*],
            code: |#[allow(unused_variables, reason = "the rows share one pattern")] $call| $code,
        })
    };
    ($($rows:tt)*) => { rows!(|_| $($rows)*) };
}
pub(super) use rows;
