//! The compiler behind the `differentiate` crate, which is the one to depend on.
//!
//! `expand` reads an item's `signature`, hands each body to `compile`, and wraps the results in
//! sibling functions. `compile` runs the pipeline: `lower` to the `ir`, `analyse`, then `emit`.
#![deny(missing_docs)]

mod analyse;
mod checkpoint_marks;
mod coercions;
mod compile;
mod conditional;
mod derivative;
mod derive;
mod emit;
mod expand;
mod foreign;
mod grouping;
mod ir;
mod known;
mod library_path;
mod lower;
mod mode;
mod neighbours;
mod own_iterators;
mod own_macros;
mod second_names;
mod signature;
mod words;

use autodiff_source::with_modern_paths;
use proc_macro::TokenStream;

/// Differentiates a function, a method, an `impl` block, a trait or a trait impl.
///
/// The item itself is left as written. A free function `f` gains entry points such as `f::grad`,
/// `f::vjp`, `f::jvp` and `f::jacobian`.
///
/// - `wrt(a, b)` names the differentiated parameters. Without it, they are all those that are not
///   written as integers, `bool`, `char`, strings or containers of these.
/// - `second_order` adds `f::hvp` and `f::hessian`, and lets other differentiated functions call
///   `f::grad`, `f::value_and_grad` and `f::jvp`.
/// - `skip` leaves one method of an annotated block plain.
#[proc_macro_attribute]
pub fn differentiate(arguments: TokenStream, item: TokenStream) -> TokenStream {
    with_modern_paths(expand::differentiate(arguments.into(), item.into())).into()
}

/// Gives a struct or an enum a gradient with the same fields and variants.
///
/// Integer fields need no mark. `#[differentiable(skip)]` leaves out any other field.
/// `#[differentiable(buffer)]` does too, but the field is saved and loaded with the parameters.
/// `#[differentiable(rename = "..")]` gives a field or a variant its name in files.
#[proc_macro_derive(Differentiable, attributes(differentiable))]
pub fn derive_differentiable(item: TokenStream) -> TokenStream {
    with_modern_paths(derive::differentiable(item.into())).into()
}

/// Registers the function below as the hand-written derivative of the function named by `of = ..`.
///
/// - By default it returns the partial derivatives of a scalar function. With `result = y`, its
///   last parameter `y` receives that function's result. `first_order` gives up second derivatives,
///   for a body that cannot be differentiated itself.
/// - With `vjp` it returns the result and a pullback; with `jvp` it takes tangents after the
///   arguments, and returns the result and its tangent. `vjp, jvp = other` gives both modes, and
///   adding `second_order` differentiates `other`.
/// - `wrt(..)` is as for `#[differentiate]`.
#[proc_macro_attribute]
pub fn derivative(arguments: TokenStream, item: TokenStream) -> TokenStream {
    with_modern_paths(derivative::expand(arguments.into(), item.into())).into()
}
