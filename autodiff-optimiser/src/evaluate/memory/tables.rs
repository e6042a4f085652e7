//! Constants and statics. A table is read where it lies, unless it is known which entry is meant.

use std::collections::HashMap;
use std::rc::Rc;

use syn::{Expr, GenericArgument, ItemStatic, PathArguments, Type};

use crate::evaluate::model::types::TypeId;
use crate::evaluate::model::value::{Code, Context, Scope, Value};
use crate::evaluate::names::resolve::Origin;
use crate::evaluate::{Evaluator, Outcome, Stop, decline};
use crate::ir::{Path, Step, Stmt, Var, walk};
use crate::source::{Entry, Namespace};

/// The statements that working out a constant may take, at each mention.
const MAX_CONSTANT_WORK: usize = 150;

/// What has been learnt of the tables so far.
#[derive(Default)]
pub struct TablesRead {
    /// For each entry, the code that reads it and the copy that this needs.
    codes: HashMap<usize, Option<(String, Option<String>)>>,
    /// By that code.
    values: HashMap<String, &'static Expr>,
}

/// Whether it means the same in any scope, and cannot fail.
fn is_of_literals(expr: &Expr) -> bool {
    match expr {
        Expr::Lit(own) => matches!(own.lit, syn::Lit::Int(_) | syn::Lit::Float(_)),
        Expr::Unary(own) => matches!(own.op, syn::UnOp::Neg(_)) && is_of_literals(&own.expr),
        Expr::Tuple(own) => own.elems.iter().all(is_of_literals),
        _ => false,
    }
}

impl<'a> Evaluator<'a> {
    pub fn static_value(
        &mut self,
        entry: &'static Entry,
        item: &'static ItemStatic,
    ) -> Outcome<Value<'a>> {
        let scope = Scope::of(entry.module);
        let Some(code) = self.readable(entry, &item.expr) else {
            return self.constant(&item.ty, &item.expr, scope, None);
        };
        self.in_scope(scope, |this| match this.lazy_content(&item.ty) {
            Some(content) => {
                // Reads move, so only the general path may be the first to force it.
                this.assumptions
                    .gates
                    .insert(format!("::std::sync::LazyLock::get(&{code})?;"));
                Ok(this
                    .input(content, Err(format!("(*{code})")), false)?
                    .shared())
            }
            None => this.input(&item.ty, Err(code), false),
        })
    }

    /// The `T` of a `LazyLock<T>`.
    fn lazy_content(&mut self, ty: &'a Type) -> Option<&'a Type> {
        let Type::Path(named) = ty else { return None };
        let (Origin::Std, names) = self.resolve(&named.path, Namespace::Types) else {
            return None;
        };
        match &named.path.segments.last()?.arguments {
            PathArguments::AngleBracketed(given)
                if names == ["sync", "LazyLock"]
                    && let GenericArgument::Type(content) = given.args.first()? =>
            {
                Some(content)
            }
            _ => None,
        }
    }

    /// The code by which the function's module reads a constant or a static.
    fn readable(&mut self, entry: &'static Entry, value: &'static Expr) -> Option<String> {
        let (source, home) = (self.source, self.home);
        let known = self.lessons.tables_read.codes.entry(entry.id);
        let (code, copy) = known
            .or_insert_with(|| source.readable(entry, home))
            .clone()?;
        self.assumptions.tables.extend(copy);
        self.lessons.tables_read.values.insert(code.clone(), value);
        Some(code)
    }

    /// An entry of a table, if its position is known and it is written as literals.
    pub fn written_entry(
        &mut self,
        ty: TypeId,
        path: &Path,
        indices: &[Var],
    ) -> Outcome<Option<Value<'a>>> {
        let find = || {
            let ([Step::Index], &[index]) = (&path.steps[..], indices) else {
                return None;
            };
            let table = match self
                .lessons
                .tables_read
                .values
                .get(path.root.as_ref().err()?)?
            {
                Expr::Reference(borrowed) => &*borrowed.expr,
                table => table,
            };
            let Expr::Array(table) = table else {
                return None;
            };
            let entry = table.elems.iter().nth(self.tables.whole(index)? as usize)?;
            is_of_literals(entry).then_some(entry)
        };
        let Some(entry) = find() else { return Ok(None) };
        let value = self.without_witnesses(|this| this.expr(entry))?;
        let own = self.type_of(&value);
        self.types.agree(own, ty).map(|()| Some(value))
    }

    /// A table is read by its name. Anything else is worked out, which may settle a loop's length.
    pub fn constant(
        &mut self,
        ty: &'a Type,
        value: &'a Expr,
        mut scope: Scope<'a>,
        entry: Option<(&'static Entry, &'static Expr)>,
    ) -> Outcome<Value<'a>> {
        scope.context = Some(Rc::new(Context {
            code: Code::Value(value),
            bounds: scope
                .context
                .iter()
                .flat_map(|outer| outer.bounds.clone())
                .collect(),
            is_generic: false,
            implemented: None,
            hides_types: false.into(),
            seen: Default::default(),
            arms: Default::default(),
        }));
        self.in_scope(scope, |this| {
            let written = this.written_type(ty)?;
            let is_table = !this.types.regions(written).is_empty();
            if let Some(code) = entry
                .filter(|_| is_table)
                .and_then(|(entry, value)| this.readable(entry, value))
            {
                return this.input(ty, Err(code), false);
            }
            let (work, value) =
                this.nested(|this| this.expr(value).and_then(|value| this.ascribe(value, ty)))?;
            let mut cost = 0;
            walk(&work, &mut |stmt| {
                cost += if let Stmt::Loop(_) = stmt {
                    MAX_CONSTANT_WORK
                } else {
                    1
                }
            });
            let is_large = cost >= MAX_CONSTANT_WORK;
            match entry
                .filter(|_| is_large)
                .and_then(|(entry, value)| this.readable(entry, value))
            {
                Some(code) => this.input(ty, Err(code), false),
                None if is_large && !this.loops.is_empty() => Err(decline(
                    "a loop uses a large constant that the function's module cannot name",
                )),
                None => {
                    this.stmts.extend(work);
                    value.ok_or(Stop::Diverged)
                }
            }
        })
    }
}
