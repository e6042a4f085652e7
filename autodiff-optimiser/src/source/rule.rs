//! The arguments of `#[derivative]`.

use syn::{ExprPath, Ident, Token};

use super::{Entry, attributes, names_of};

pub struct WrittenRule {
    pub of: ExprPath,
    pub is_of_method: bool,
    /// Whether it gives partial derivatives, and not a product.
    pub is_scalar: bool,
    /// The parameters that it has a derivative for, if not all floats.
    pub wrt: Option<Vec<Ident>>,
    pub takes_result: bool,
}

impl WrittenRule {
    pub fn on(entry: &Entry) -> Option<WrittenRule> {
        let (mut of, mut wrt, mut is_scalar, mut takes_result) = (None, None, true, false);
        let attribute = attributes::named(&entry.attributes, "derivative").next()?;
        let parsed = attribute.parse_nested_meta(|meta| {
            let is = |name| meta.path.is_ident(name);
            is_scalar &= !is("vjp") && !is("jvp");
            takes_result |= is("result");
            if is("wrt") {
                let names;
                syn::parenthesized!(names in meta.input);
                wrt = Some(Vec::from_iter(
                    names.parse_terminated(|input| input.parse(), Token![,])?,
                ));
            } else if meta.input.peek(Token![=]) {
                let value: ExprPath = meta.value()?.parse()?;
                of = of.take().or(is("of").then_some(value));
            }
            Ok(())
        });
        let of = of.filter(|_| parsed.is_ok())?;
        // As `#[derivative]` tells a type from a module.
        let is_type =
            |name: &String| name.starts_with(char::is_uppercase) || name == "f32" || name == "f64";
        let is_of_method =
            of.qself.is_some() || names_of(&of.path).iter().nth_back(1).is_some_and(is_type);
        Some(WrittenRule {
            of,
            is_of_method,
            is_scalar,
            wrt,
            takes_result,
        })
    }
}
