//! Plain methods that take `&mut self` and only compare their arguments, as a rule for stopping does.

use std::rc::Rc;

use autodiff_source::visit::{self, Visit};
use quote::ToTokens;
use syn::{BinOp, Expr, FnArg, Ident, Pat, Path, ReturnType, Visibility};

use super::files::{functions, whole_crate};
use super::modules::path_to;
use super::scan::{Declaration, Keyword, pieces};
use crate::known::float_method_arity;
use crate::signature::types;

/// The path of the crate's trait `of`, if no impl of its `method` can keep an argument.
/// The trait must be private to the crate, so that the files show every impl.
pub fn judging_trait(of: &Ident, method: &Ident) -> Option<Path> {
    let (all, name) = (whole_crate(), of.to_string());
    let mut traits = all.named(&name).filter(|it| it.keyword == Keyword::Trait);
    let declaration = traits
        .next()
        .filter(|it| !it.is_nested && !it.is_in_macro && traits.next().is_none())?;
    let parsed = syn::parse_str::<syn::ItemTrait>(&declaration.text).ok()?;
    let declares =
        |item: &syn::TraitItem| matches!(item, syn::TraitItem::Fn(it) if it.sig.ident == *method);
    let may_be_unseen = matches!(parsed.vis, Visibility::Public(_))
        || !parsed.attrs.is_empty()
        || all.named("$").any(|it| it.keyword == Keyword::Fn);
    if may_be_unseen
        || !parsed.items.iter().any(declares)
        || !functions(method).iter().all(only_compares)
    {
        return None;
    }
    path_to(declaration, &name, method.span())
}

fn only_compares(method: &Rc<Declaration>) -> bool {
    let header = method.text.trim_end_matches(['{', ';']);
    let body = if method.body.is_empty() {
        "{}"
    } else {
        &method.body
    };
    let Ok(parsed) = syn::parse_str::<syn::ItemFn>(&format!("{header} {body}")) else {
        return false;
    };
    let mut uses = Uses::default();
    for input in &parsed.sig.inputs {
        let FnArg::Typed(input) = input else { continue };
        let referent = types::shared_referent(&input.ty).unwrap_or(&input.ty);
        let number = types::element(referent).unwrap_or(referent);
        let is_float = types::ident(number).is_some_and(|it| it == "f64" || it == "f32");
        match &*input.pat {
            _ if types::exclusive_referent(&input.ty).is_some() => return false,
            _ if types::is_discrete(&input.ty) => {}
            Pat::Wild(_) => {}
            Pat::Ident(it) if is_float && it.subpat.is_none() => {
                uses.arguments.push(it.ident.to_string())
            }
            _ => return false,
        }
    }
    uses.visit_block(&parsed.block);
    let gives_verdict = match &parsed.sig.output {
        ReturnType::Default => true,
        ReturnType::Type(_, ty) => types::is_discrete(ty),
    };
    gives_verdict && parsed.attrs.is_empty() && !uses.may_keep
}

#[derive(Default)]
struct Uses {
    arguments: Vec<String>,
    /// Whether one of them stands anywhere but in a formula that is compared.
    may_keep: bool,
}

impl Uses {
    fn has_argument(&self, code: &impl ToTokens) -> bool {
        let text = code.to_token_stream().to_string();
        let is_argument = |word: &&str| {
            self.arguments
                .iter()
                .any(|it| it.trim_start_matches("r#") == *word)
        };
        pieces(&text).iter().any(is_argument)
    }

    fn is_formula(&self, expr: &Expr) -> bool {
        match expr {
            Expr::Lit(_) | Expr::Path(_) => true,
            Expr::Field(it) => self.is_formula(&it.base),
            Expr::Paren(it) => self.is_formula(&it.expr),
            Expr::Unary(it) => self.is_formula(&it.expr),
            Expr::Index(it) => self.is_formula(&it.expr) && self.is_formula(&it.index),
            Expr::Binary(it) => {
                use BinOp::{Add, Div, Mul, Sub};
                matches!(it.op, Add(_) | Sub(_) | Mul(_) | Div(_))
                    && self.is_formula(&it.left)
                    && self.is_formula(&it.right)
            }
            Expr::MethodCall(it) => {
                float_method_arity(&it.method.to_string()) == Some(it.args.len())
                    && functions(&it.method).is_empty()
                    && self.is_formula(&it.receiver)
                    && (it.args.iter()).all(|it| self.is_formula(it) && !self.has_argument(it))
            }
            _ => false,
        }
    }
}

impl Visit<'_> for Uses {
    fn visit_expr(&mut self, expr: &Expr) {
        use BinOp::{Eq, Ge, Gt, Le, Lt, Ne};
        match expr {
            Expr::Binary(it)
                if matches!(it.op, Lt(_) | Le(_) | Gt(_) | Ge(_) | Eq(_) | Ne(_))
                    && self.is_formula(&it.left)
                    && self.is_formula(&it.right) => {}
            Expr::Path(_) | Expr::Verbatim(_) => self.may_keep |= self.has_argument(expr),
            _ => visit::visit_expr(self, expr),
        }
    }

    fn visit_macro(&mut self, _: &syn::Macro) {
        self.may_keep = true;
    }
}
