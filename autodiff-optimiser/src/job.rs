//! What is to be compiled.

use syn::Ident;

use crate::budget::Effort;
use crate::instance::Instance;

pub struct Job<'j> {
    /// Where it is written tells which function it is.
    pub name: &'j Ident,
    /// A function to take in place of that one, in its module.
    pub nest: Option<&'j str>,
    /// For each parameter.
    pub differentiated: &'j [bool],
    /// With a name in place of each `impl Trait`.
    pub types: &'j [String],
    pub instance: &'j Instance,
    pub wanted: &'j [Wanted],
    pub effort: &'j Effort,
}

/// A function to write.
pub struct Wanted {
    pub derivative: Derivative,
    /// Their names tell which outputs it has.
    pub parameters: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Derivative {
    /// If the result is a sequence, of its sum with the weights that follow the parameters.
    Gradient,
    /// Of the Hessian and a vector.
    Product,
    /// That, and the gradient in buffers whose positions follow the result's.
    Both,
    /// That of a number goes to a gradient buffer that follows the parameters'.
    Tangent,
    /// Several tangents, along axes.
    Columns,
    /// None, but a lower bound on the function's work.
    Work,
    /// None, but whether the function's result is the plain one.
    Check,
}
