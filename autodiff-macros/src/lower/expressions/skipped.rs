//! A float in a field that is marked `skip` or `buffer`. It is a constant, and so is what is computed from it.

use quote::{format_ident, quote_spanned};
use syn::{Data, Expr, Ident, Member, Type};

use crate::foreign::is_namesake;
use crate::ir::Ty;
use crate::lower::context::Lower;
use crate::lower::model::value::Value;
use crate::lower::state::marks::Mark;
use crate::lower::syntax::forms::bare;
use crate::neighbours;
use crate::signature::types;

impl Lower<'_> {
    /// The parameter, and the field's name and type, if `expr` is a field with one of those marks.
    fn skipped_field<'e>(&self, expr: &'e Expr) -> Option<(Value, &'e Ident, Type)> {
        let Expr::Field(syn::ExprField {
            base,
            member: Member::Named(name),
            ..
        }) = bare(expr)
        else {
            return None;
        };
        let variable = self
            .scope
            .variable_of(base)
            .filter(|it| it.value.is_active())?;
        let position = self.marks[Mark::Parameter]
            .iter()
            .position(|&var| var == variable.var)?;
        let owner = self
            .signature
            .without_self(&self.signature.params[position].ty);
        let declaration =
            neighbours::type_named(&types::last_segment(types::referent(&owner))?.ident)?;
        let Data::Struct(record) = declaration.data else {
            return None;
        };
        let field = record
            .fields
            .iter()
            .find(|it| it.ident.as_ref() == Some(name))?;
        let is_skipped = field.attrs.iter().any(leaves_out);
        is_skipped.then(|| (variable.value.clone(), name, field.ty.clone()))
    }

    /// Whether it is such a field, of a type that the crate declares.
    pub fn is_skipped_and_own(&self, expr: &Expr) -> bool {
        matches!(self.skipped_field(expr), Some((.., Type::Path(ty))) if is_namesake(&ty.path, 0))
    }

    /// The field without a shadow, if it is a float.
    pub fn skipped_float(&mut self, expr: &Expr) -> Option<Value> {
        let field = self.skipped_field(expr);
        let (whole, name, _) = field.filter(|(.., ty)| self.is_float_type(ty))?;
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

    fn is_float_type(&self, ty: &Type) -> bool {
        matches!(self.ty(ty), Ty::Float(_))
    }
}

fn leaves_out(attribute: &syn::Attribute) -> bool {
    let is_mark = |word: &&str| types::mentions(attribute, &format_ident!("{word}"));
    attribute.path().is_ident("differentiable") && ["skip", "buffer"].iter().any(is_mark)
}
