//! Some methods cannot be followed under their own names. Each gets a hidden copy with a second
//! name, which callers use. No other type has that name, so rustc confirms the receiver.

use autodiff_source::visit::{self, Visit};
use quote::format_ident;
use syn::{Block, Expr, Ident, ReturnType, Stmt, Type};

use crate::known::Fact;
use crate::signature::types;

#[derive(Clone, Copy, PartialEq)]
pub enum SecondName {
    /// A builder takes `&mut self` and ends in `self`. Its copy returns nothing.
    WithoutResult,
    /// The method returns `impl Iterator`, and has the name of one of std's, such as `iter`.
    OwnIterator,
}

impl SecondName {
    pub fn of(signature: &syn::Signature, body: &Block) -> Option<Self> {
        let (name, receiver) = (&signature.ident, signature.receiver()?);
        let ReturnType::Type(_, output) = &signature.output else {
            return None;
        };
        if matches!(**output, Type::ImplTrait(_)) {
            return Fact::Source.holds_for(name).then_some(Self::OwnIterator);
        }
        let is_builder = matches!(receiver.kind, syn::ReceiverKind::Reference(_, _, Some(_)))
            && types::exclusive_referent(output)
                .and_then(types::last_segment)
                .is_some()
            && matches!(&body.stmts[..], [_, .., Stmt::Expr(Expr::Path(last), None)] if last.path.is_ident("self"))
            && !may_return_early(body)
            && !Fact::Mutates.holds_for(name)
            && !name.to_string().ends_with("_mut");
        is_builder.then_some(Self::WithoutResult)
    }

    fn suffix(self) -> &'static str {
        match self {
            Self::WithoutResult => "_without_result",
            Self::OwnIterator => "_of_own_type",
        }
    }

    pub fn after(self, name: &Ident) -> Ident {
        format_ident!("{}{}", name, self.suffix(), span = name.span())
    }

    pub fn names_own_iterator(name: &Ident) -> bool {
        let name = name.to_string();
        (name.strip_suffix(Self::OwnIterator.suffix())).is_some_and(|it| Fact::Source.holds_for(it))
    }

    /// Makes a method its copy.
    pub fn rewrite(self, signature: &mut syn::Signature, body: &mut Block) {
        signature.ident = self.after(&signature.ident);
        if self == Self::WithoutResult {
            signature.output = ReturnType::Default;
            body.stmts.pop();
        }
    }
}

/// The name of a hidden method beside `builder`, which only returns the receiver that rustc finds for both.
pub fn receiver_of(builder: &Ident) -> Ident {
    format_ident!("__receiver_of_{}", builder, span = builder.span())
}

fn may_return_early(body: &Block) -> bool {
    struct Find(bool);
    impl Visit<'_> for Find {
        fn visit_expr(&mut self, expr: &Expr) {
            self.0 |= matches!(expr, Expr::Return(_));
            visit::visit_expr(self, expr);
        }
    }
    let mut find = Find(false);
    find.visit_block(body);
    find.0
}
