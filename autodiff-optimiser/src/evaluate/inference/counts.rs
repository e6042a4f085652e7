//! Const parameters and the lengths of arrays, which are inferred as types are.

use syn::{Expr, Generics, Stmt, TypePath};

use crate::evaluate::model::types::{Length, Region, Shape, TypeId};
use crate::evaluate::model::value::{Binding, Value};
use crate::evaluate::names::resolve::Origin;
use crate::evaluate::{Evaluator, Outcome, decline};
use crate::ir::{Literal, Scalar, Var};
use crate::source::{Definition, Kind, Namespace};

impl<'a> Evaluator<'a> {
    /// Opaque if it cannot be worked out.
    pub fn written_count(&mut self, count: &'a Expr) -> Outcome<TypeId> {
        match count {
            Expr::Block(braced) if let [Stmt::Expr(inner, None)] = &braced.block.stmts[..] => {
                self.written_count(inner)
            }
            Expr::Path(named) if let Some(own) = self.const_parameter(&named.path) => {
                self.note_seen(count);
                Ok(own)
            }
            _ => {
                let value = self.without_witnesses(|this| this.expr(count))?;
                Ok(self.count_of(&value))
            }
        }
    }

    /// For a generic argument that reads as a type. Rust takes it for a constant if no type has its name.
    pub fn named_count(&mut self, named: &TypePath) -> Option<Outcome<TypeId>> {
        let name = named.path.get_ident()?.to_string();
        if let Some(own) = self.const_parameter(&named.path) {
            return Some(Ok(own));
        }
        let is_constant = matches!(self.first_name(&name, Namespace::Types), Ok(None))
            && matches!(self.first_name(&name, Namespace::Values),
                Ok(Some(Origin::Own(Definition::Item(own)))) if own.kind == Kind::Constant);
        is_constant.then(|| {
            let value = self.without_witnesses(|this| this.item_value(&named.path))?;
            Ok(self.count_of(&value))
        })
    }

    fn const_parameter(&self, path: &syn::Path) -> Option<TypeId> {
        match self.scope.get(&path.get_ident()?.to_string())? {
            Binding::ConstParameter(count, _) => Some(*count),
            _ => None,
        }
    }

    fn count_of(&mut self, value: &Value<'a>) -> TypeId {
        let count = value.scalar().ok().and_then(|own| self.tables.whole(own));
        self.types.add(count.map_or(Shape::Opaque, Shape::Count))
    }

    /// Keeps what the caller's later code tells of a callee's const parameters, for the next pass.
    pub fn remember_counts(&mut self, generics: &'a Generics) -> Outcome<()> {
        for parameter in generics.const_params() {
            let known = self.at_site(std::ptr::from_ref(parameter), |this| {
                this.type_at_site("count")
            });
            if let Some(count) = self.const_parameter(&parameter.ident.clone().into()) {
                self.types.unify(known, count)?;
            }
        }
        Ok(())
    }

    pub fn count_value(&mut self, count: TypeId, ty: Option<Scalar>) -> Outcome<Var> {
        let (number, ty) = match (self.types.shape(count), ty) {
            (&Shape::Count(number), Some(ty)) => (number, ty),
            (Shape::Unknown, Some(ty)) => {
                // Learning it starts another pass. Until then one will do: a loop of unknown
                // length would send the arrays that it indexes to memory.
                self.types.leaves(count);
                self.pending.has_open_length = true;
                (1, ty)
            }
            _ => return Err(decline("the value of a const parameter is not known here")),
        };
        let ty = self.types.scalar(ty);
        Ok(self.literal(ty, Literal::Whole(number)))
    }

    pub fn array_region(&self, element: TypeId, count: TypeId) -> Region {
        let length = match self.types.shape(count) {
            Shape::Count(count) => Length::Fixed(*count as usize),
            Shape::Unknown => Length::Open,
            _ => Length::Dynamic,
        };
        Region {
            has_arrays: true,
            count: (length != Length::Dynamic).then_some(count),
            ..Region::new(element, length)
        }
    }

    /// The region of a new array, and its length. Where `count` is unknown, its use must tell.
    pub fn array_at_site(&mut self, count: TypeId) -> Outcome<(TypeId, Var)> {
        let (region, known) = (
            self.region_at_site(Length::Open),
            self.type_at_site("count"),
        );
        let own = self.types.region(region).count;
        for other in own.into_iter().chain([count]) {
            self.types.unify(known, other)?;
        }
        if let Some(length) = self.types.count(known)
            && self.types.region(region).length == Length::Open
        {
            self.types.learn(region, |region| {
                region.length = Length::Fixed(length as usize)
            })?;
        }
        Ok((region, self.count_value(known, Some(Scalar::Int("usize")))?))
    }
}
