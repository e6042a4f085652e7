//! What a differentiable type and a differentiated function provide, and how they meet. It knows no derivative.
//!
//! A value keeps its derivatives in a *shadow*, storage that mirrors it. A function has a *sibling* for
//! each mode, whose parameters receive their callers' shadows through *ports*. A reverse sibling returns a *pullback*.

#[macro_use]
mod arity;

mod call;
mod conversion;
pub mod copy;
mod deferred;
mod derived;
mod differentiable;
mod flat;
mod leaves;
mod number;
pub mod op;
mod quotient;
#[deny(missing_docs)]
mod real;
mod shadow;
mod shape;
mod stored;
mod type_query;

pub use deferred::Known;
pub use op::{ForwardOp, ReverseOp, SecondOp, with_unit_operand};
pub use {
    call::*, conversion::*, derived::*, differentiable::*, flat::*, leaves::*, number::*,
    quotient::*, real::*, shadow::*, shape::*, stored::*, type_query::*,
};
