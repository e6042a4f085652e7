//! The arguments of `#[derivative(..)]`.

use proc_macro2::{Span, TokenStream};
use syn::parse::Parser;
use syn::{Error, ExprPath, Ident, Path, Token};

use crate::signature::Options;

pub struct RuleOptions {
    pub of: ExprPath,
    pub form: Form,
    pub common: Options,
    /// The closures whose derivatives the rule takes as its last parameters.
    pub through: Vec<Ident>,
}

/// What the annotated function computes.
pub enum Form {
    /// The partial derivatives of a scalar function, whose result may be its last parameter.
    Partials { result: Option<Ident> },
    /// The result and a pullback. Another function may give forward mode.
    Vjp { jvp: Option<Path> },
    /// The result and its tangent.
    Jvp,
}

impl RuleOptions {
    pub fn parse(arguments: TokenStream) -> syn::Result<Self> {
        let (mut of, mut result, mut other_jvp) = (None, None, None);
        let (mut vjp, mut jvp, mut first_order) = (false, false, false);
        let (mut common, mut through) = (Options::default(), Vec::new());
        let parser = syn::meta::parser(|meta| {
            let name = meta
                .path
                .get_ident()
                .map(Ident::to_string)
                .unwrap_or_default();
            match name.as_str() {
                "of" => of = Some(meta.value()?.parse()?),
                "result" => result = Some(meta.value()?.parse()?),
                "jvp" if meta.input.peek(Token![=]) => other_jvp = Some(meta.value()?.parse()?),
                "jvp" => jvp = true,
                "vjp" => vjp = true,
                "first_order" => first_order = true,
                "second_order" => common.second_order = true,
                "through" => meta.parse_nested_meta(|name| {
                    through.push(name.path.require_ident()?.clone());
                    Ok(())
                })?,
                "wrt" => common.parse_wrt(&meta)?,
                _ => {
                    return Err(meta.error(
                        "expected `of = ..`, `wrt(..)`, `through(..)`, `result = ..`, `vjp`, `jvp`, \
                         `first_order` or `second_order`",
                    ));
                }
            }
            Ok(())
        });
        parser.parse2(arguments)?;

        let refuse = |message| Err(Error::new(Span::call_site(), message));
        let Some(of) = of else {
            return refuse("name the function that this is the derivative of: `of = name`");
        };
        let form = match (vjp, jvp, other_jvp, result) {
            (false, false, None, result) => Form::Partials { result },
            (.., Some(_)) => {
                return refuse(
                    "`result` is for scalar rules; a `vjp` or `jvp` rule computes the result",
                );
            }
            (true, false, jvp, None) => Form::Vjp { jvp },
            (false, true, None, None) => Form::Jvp,
            _ => {
                return refuse(
                    "one function gives one mode: write `vjp`, `jvp`, or `vjp, jvp = other_function`",
                );
            }
        };
        match form {
            Form::Partials { .. } => common.second_order = !first_order,
            Form::Vjp { jvp: None } | Form::Jvp if common.second_order => {
                return refuse(
                    "`second_order` needs both modes: `vjp, jvp = other_function`, with #[differentiate] on the latter",
                );
            }
            Form::Vjp { .. } | Form::Jvp => {}
        }
        Ok(Self {
            of,
            form,
            common,
            through,
        })
    }
}
