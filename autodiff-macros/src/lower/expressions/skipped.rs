//! Fields that are marked `skip` or `buffer`. They are constants, and so is what is computed from them.

use quote::{format_ident, quote_spanned};
use syn::{Data, Expr, Field, Type};

use crate::ir::Ty;
use crate::lower::context::Lower;
use crate::lower::model::value::{Goal, Value};
use crate::lower::state::marks::Mark;
use crate::lower::syntax::forms::bare;
use crate::neighbours;
use crate::signature::types;

impl Lower<'_> {
    /// The type of a parameter, or of a part of one that the crate's structs lead to.
    fn declared_type(&self, expr: &Expr) -> Option<Type> {
        match bare(expr) {
            Expr::Field(_) => Some(self.declared_field(expr)?.ty),
            Expr::Index(it) => {
                types::element(types::referent(&self.declared_type(&it.expr)?)).cloned()
            }
            _ => {
                let var = self.scope.variable_of(expr)?.var;
                let position = self.marks[Mark::Parameter].iter().position(|&it| it == var);
                let param = &self.signature.params[position?];
                Some(self.signature.without_self(&param.ty))
            }
        }
    }

    fn declared_field(&self, expr: &Expr) -> Option<Field> {
        let Expr::Field(access) = bare(expr) else {
            return None;
        };
        let owner = self.declared_type(&access.base)?;
        let name = &types::last_segment(types::referent(&owner))?.ident;
        let Data::Struct(record) = neighbours::type_named(name)?.data else {
            return None;
        };
        let position = record.fields.members().position(|it| it == access.member);
        record.fields.into_iter().nth(position?)
    }

    /// Whether it is a field with one of those marks, or a part of one.
    pub fn is_skipped(&self, expr: &Expr) -> bool {
        self.declared_field(expr).is_some_and(|it| is_left_out(&it))
            || match bare(expr) {
                Expr::Field(it) => self.is_skipped(&it.base),
                Expr::Index(it) => self.is_skipped(&it.expr),
                _ => false,
            }
    }

    /// Such a field of a parameter without a shadow, if it is a float, or a sequence of structs that is only read.
    pub fn skipped_constant(&mut self, expr: &Expr) -> Option<Value> {
        let Expr::Field(access) = bare(expr) else {
            return None;
        };
        let variable = self.scope.variable_of(&access.base);
        let whole = variable.filter(|it| it.value.is_active())?.value.clone();
        let field = self.declared_field(expr).filter(is_left_out)?;
        let is_only_read = matches!(whole.ty, Ty::Shared(_)) && self.goal == Goal::Derivative;
        let ty = self.ty(&field.ty);
        let is_constant = matches!(ty, Ty::Float(_))
            || is_only_read && ty.is_sequence() && ty.element() == Ty::Unknown;
        let (syn::Member::Named(name), true) = (&access.member, is_constant) else {
            return None;
        };
        let span = name.span();
        let (code, accessor) = (&whole.code, format_ident!("field_{}", name, span = span));
        let stars = (0..whole.ty.references()).map(|_| quote_spanned!(span=> *));
        self.ir.emit_plain(quote_spanned! {span=>
            if false {
                let _: &mut __rt::NoGradient = (&__rt::Probe::of(&#(#stars)* #code)).shadow::<__rt::Single>().zero().#accessor();
            }
        });
        Some(
            whole
                .constant()
                .seen_as(self.verbatim(expr).code, Ty::Unknown),
        )
    }
}

fn is_left_out(field: &Field) -> bool {
    field.attrs.iter().any(|attribute| {
        let is_mark = |word: &&str| types::mentions(attribute, &format_ident!("{word}"));
        attribute.path().is_ident("differentiable") && ["skip", "buffer"].iter().any(is_mark)
    })
}
