//! Functions and constants: those of std, of `num_traits`, and of this library.

use proc_macro2::TokenStream;
use quote::quote;

/// A free function of std that moves floats about.
pub struct StdFunction {
    pub module: &'static str,
    pub name: &'static str,
    pub arity: usize,
    /// The generic arguments of some instance, by which rustc confirms that a path leads to it.
    pub instance: fn() -> TokenStream,
}

macro_rules! functions {
    ($($module:ident::$name:ident($arity:literal) [$($instance:tt)*];)*) => {
        &[$(StdFunction {
            module: stringify!($module),
            name: stringify!($name),
            arity: $arity,
            instance: || quote!($($instance)*),
        }),*]
    };
}

const FUNCTIONS: &[StdFunction] = functions! {
    array::from_fn(1) [u8, 0, fn(usize) -> u8];
    convert::identity(1) [u8];
    hint::black_box(1) [u8];
    iter::once(1) [u8];
    iter::repeat(1) [u8];
    iter::repeat_n(2) [u8];
    iter::repeat_with(1) [u8, fn() -> u8];
    iter::successors(2) [u8, fn(&u8) -> Option<u8>];
    iter::zip(2) [[u8; 0], [u8; 0]];
    mem::drop(1) [u8];
    mem::replace(2) [u8];
    mem::swap(2) [u8];
    mem::take(1) [u8];
};

impl StdFunction {
    /// The methods and functions that may clone an iterator, and so its items.
    pub const CLONING_ITERATORS: [&str; 4] = ["clone", "cycle", "repeat", "repeat_n"];

    pub fn named(name: &str) -> Option<&'static StdFunction> {
        FUNCTIONS.iter().find(|known| known.name == name)
    }

    pub fn may_be_endless(&self) -> bool {
        matches!(self.name, "repeat" | "repeat_with" | "successors")
    }
}

/// A function of a float type that takes no `self`.
#[derive(Clone, Copy, PartialEq)]
pub enum FloatFunction {
    /// It gives an `Option` on a type parameter, and else a float.
    From,
    /// It gives an `Option`.
    FromPrimitive,
    Constant,
}

impl FloatFunction {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "from" => Self::From,
            "from_f64" | "from_f32" | "from_usize" | "from_i32" => Self::FromPrimitive,
            "zero" | "one" | "epsilon" | "infinity" | "neg_infinity" => Self::Constant,
            _ => return None,
        })
    }
}

/// Whether every number type that has a constant of this name has it of its own type.
pub fn is_float_limit(name: &str) -> bool {
    matches!(
        name,
        "MIN" | "MAX" | "INFINITY" | "NEG_INFINITY" | "EPSILON" | "NAN" | "MIN_POSITIVE"
    )
}

/// Whether the twin of a differentiated function has this function.
pub fn is_entry_point(name: &str) -> bool {
    matches!(
        name,
        "grad"
            | "value_and_grad"
            | "grad_into"
            | "vjp"
            | "jvp"
            | "jacobian"
            | "hvp"
            | "hessian"
            | "jacobian_into"
            | "value_grad_and_hvp"
    )
}

/// The method of each arithmetic operator, with the word for what it gives.
pub const OPERATOR_RESULTS: [(&str, &str); 6] = [
    ("add", "sum"),
    ("sub", "difference"),
    ("mul", "product"),
    ("div", "quotient"),
    ("rem", "remainder"),
    ("neg", "negated"),
];

/// Whether the prelude has an activation of this name.
pub fn is_activation(name: &str) -> bool {
    matches!(name, "relu" | "sigmoid" | "softplus")
}

/// Whether a method of this name reads one element at most.
pub fn looks_up(name: &str) -> bool {
    matches!(
        name,
        "len" | "is_empty" | "get" | "first" | "last" | "front" | "back"
    )
}
