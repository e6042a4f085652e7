//! `syn::visit`, with one walk for all visitors.
//!
//! `syn` would compile its whole walk again for each, some 300 functions, in every user's first build.
//! A visitor can call or override the methods that are listed here.

macro_rules! methods {
    ($($method:ident: $Node:ident,)*) => {
        pub trait Visit<'ast>: AsDyn<'ast> {
            $(fn $method(&mut self, node: &'ast syn::$Node) {
                $method(self.as_dyn(), node);
            })*
        }

        impl<'ast> syn::visit::Visit<'ast> for dyn Visit<'ast> + '_ {
            $(fn $method(&mut self, node: &'ast syn::$Node) {
                Visit::$method(self, node);
            })*
        }

        $(pub fn $method<'ast>(visitor: &mut dyn Visit<'ast>, node: &'ast syn::$Node) {
            syn::visit::$method(visitor, node);
        })*
    };
}

methods! {
    visit_arm: Arm,
    visit_block: Block,
    visit_expr: Expr,
    visit_expr_let: ExprLet,
    visit_expr_method_call: ExprMethodCall,
    visit_expr_while: ExprWhile,
    visit_field_pat: FieldPat,
    visit_file: File,
    visit_generics: Generics,
    visit_ident: Ident,
    visit_item: Item,
    visit_item_fn: ItemFn,
    visit_label: Label,
    visit_lifetime: Lifetime,
    visit_local: Local,
    visit_local_init: LocalInit,
    visit_macro: Macro,
    visit_pat: Pat,
    visit_pat_ident: PatIdent,
    visit_pat_tuple_struct: PatTupleStruct,
    visit_path: Path,
    visit_return_type: ReturnType,
    visit_signature: Signature,
    visit_stmt: Stmt,
    visit_trait_bound: TraitBound,
    visit_trait_item_type: TraitItemType,
    visit_type: Type,
    visit_type_param_bound: TypeParamBound,
}

pub trait AsDyn<'ast> {
    fn as_dyn(&mut self) -> &mut dyn Visit<'ast>;
}

impl<'ast, V: Visit<'ast>> AsDyn<'ast> for V {
    fn as_dyn(&mut self) -> &mut dyn Visit<'ast> {
        self
    }
}
