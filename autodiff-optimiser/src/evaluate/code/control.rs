//! Blocks, branches, jumps and loops.

use syn::Stmt as Statement;

use crate::evaluate::model::types::TypeId;
use crate::evaluate::model::value::{Binding, Place, Value};
use crate::evaluate::{Evaluator, Outcome, Stop, decline};
use crate::ir::{self, Block, Literal, Loop, Memory, Slot, Stmt, Var, WriteKind};

/// A loop of at most this many turns is unrolled, which keeps short arrays in registers.
const MAX_UNROLLED_TURNS: u64 = 12;
/// So is a longer one, if that tells the exponents of its `powi`. Each is then a few products, and no call.
const MAX_TURNS_OF_POWERS: u64 = 64;
/// Counts the variables of all its turns, before any is simplified away.
const MAX_UNROLLED_SIZE: usize = 2500;

/// A labelled block, and the cells that receive its value.
pub struct Join {
    ty: TypeId,
    loops: Vec<Var>,
    cells: Option<Vec<Slot>>,
}

type Arm<'e, 'a> = &'e mut dyn FnMut(&mut Evaluator<'a>) -> Outcome<Value<'a>>;

impl<'a> Evaluator<'a> {
    pub fn block(&mut self, block: &'a syn::Block) -> Outcome<Value<'a>> {
        self.in_scope(self.scope.clone(), |this| {
            this.bind_items(block)
                .ok_or_else(|| decline("it declares a type, a macro or a glob inside a body"))?;
            let (mut value, mut is_blocked) = (Value::unit(), false);
            for stmt in &block.stmts {
                match this.attempt(|this| this.statement(stmt)) {
                    Ok(Some(own)) => value = own,
                    Ok(None) if this.is_in_users_code() => {
                        is_blocked = true;
                        this.block_variables(stmt);
                    }
                    Ok(None) => return Err(Stop::Blocked),
                    Err(Stop::Diverged) if is_blocked => break,
                    Err(stop) => return Err(stop),
                }
            }
            if is_blocked {
                Err(Stop::Blocked)
            } else {
                Ok(value)
            }
        })
    }

    fn statement(&mut self, stmt: &'a Statement) -> Outcome<Value<'a>> {
        match stmt {
            Statement::Local(local) => self.local(local)?,
            Statement::Expr(expr, None) => return self.expr(expr),
            Statement::Expr(expr, Some(_)) => drop(self.expr(expr)?),
            Statement::Item(_) | Statement::Macro(_) => {}
        }
        Ok(Value::unit())
    }

    fn local(&mut self, local: &'a syn::Local) -> Outcome<()> {
        self.at = Some(local.let_token.span)
            .filter(|span| self.is_in_users_code() && !span.byte_range().is_empty())
            .or(self.at);
        let Some(init) = &local.init else {
            return self.bind_uninitialised(&local.pat);
        };
        let place = self.scrutinee(&init.expr, [&local.pat])?;
        if let syn::Pat::Type(typed) = &local.pat {
            self.confirm_number(&init.expr, &typed.ty)?;
        }
        let Some((_, otherwise)) = &init.diverge else {
            return self.bind(&local.pat, place);
        };
        let outer = self.scope.clone();
        let is_match = self.test(&local.pat, place)?;
        self.branch(is_match, &mut |_| Ok(Value::unit()), &mut |this| {
            this.in_scope(outer.clone(), |this| this.expr(otherwise))
        })
        .map(drop)
    }

    /// Evaluates into a block of its own. There is no value if that never ends.
    pub fn nested<T>(
        &mut self,
        inside: impl FnOnce(&mut Self) -> Outcome<T>,
    ) -> Outcome<(Block, Option<T>)> {
        let outer = std::mem::take(&mut self.stmts);
        let outcome = inside(self);
        let block = std::mem::replace(&mut self.stmts, outer);
        match outcome {
            Ok(value) => Ok((block, Some(value))),
            Err(Stop::Diverged) => Ok((block, None)),
            Err(other) => Err(other),
        }
    }

    pub fn branch(
        &mut self,
        condition: Var,
        then: Arm<'_, 'a>,
        otherwise: Arm<'_, 'a>,
    ) -> Outcome<Value<'a>> {
        if let Some(truth) = self.tables.whole(condition) {
            self.note_arm(truth == 1);
            let value = if truth == 1 {
                then(self)
            } else {
                otherwise(self)
            };
            return Ok(self.unjoined(value?));
        }
        self.note_arm(true);
        self.note_arm(false);
        let outer = std::mem::replace(&mut self.mode.is_conditional, true);
        let arms = (
            self.attempt(|this| this.nested(then))?,
            self.attempt(|this| this.nested(otherwise))?,
        );
        self.mode.is_conditional = outer;
        let (Some((mut first, one)), Some((mut second, other))) = arms else {
            return Err(Stop::Blocked);
        };
        let (Some(one), Some(other)) = (&one, &other) else {
            // An arm that alone goes on can follow the branch, where its variables stay in scope.
            let rest = std::mem::take(if one.is_some() {
                &mut first
            } else {
                &mut second
            });
            self.stmts.push(Stmt::If(condition, first, second));
            self.stmts.extend(rest);
            return one.or(other).ok_or(Stop::Diverged);
        };
        if let (Some(one), Some(other)) = (self.targets(one), self.targets(other)) {
            return self.choose(condition, [(first, one), (second, other)]);
        }
        let ty = self.type_at_site("join");
        self.store_in(ty, one)?;
        self.store_in(ty, other)?;
        let place = self.declared_cells(ty);
        for (block, value) in [(&mut first, one), (&mut second, other)] {
            block.extend(
                self.nested(|this| this.write(&place, value, WriteKind::Set))?
                    .0,
            );
        }
        self.stmts.push(Stmt::If(condition, first, second));
        self.read(&place)
    }

    pub fn matching(&mut self, scrutinee: &Place<'a>, arms: &'a [syn::Arm]) -> Outcome<Value<'a>> {
        let Some((arm, later)) = arms.split_first() else {
            return Err(self.fail());
        };
        let outer = self.scope.clone();
        self.in_scope(outer.clone(), |this| {
            let is_match = this.test(&arm.pat, scrutinee.clone())?;
            this.at_site(later.len(), |this| {
                if later.is_empty() {
                    return this.expr(&arm.body);
                }
                this.branch(is_match, &mut |this| this.expr(&arm.body), &mut |this| {
                    this.in_scope(outer.clone(), |this| this.matching(scrutinee, later))
                })
            })
        })
    }

    pub fn labelled(&mut self, label: &syn::Lifetime, block: &'a syn::Block) -> Outcome<Value<'a>> {
        let (position, ty) = (self.joins.len(), self.type_at_site("join"));
        self.joins.push(Join {
            ty,
            loops: self.loops.clone(),
            cells: None,
        });
        let mut scope = self.scope.clone();
        scope.bind(label, Binding::Label(position));
        let (mut stmts, value) =
            self.nested(|this| this.in_scope(scope, |this| this.block(block)))?;
        let Some(cells) = self.joins[position].cells.clone() else {
            self.stmts.extend(stmts);
            return value.ok_or(Stop::Diverged);
        };
        self.declare(&cells);
        let place = Place::Slots(ty, cells);
        if let Some(value) = value {
            stmts.extend(
                self.nested(|this| this.write(&place, &value, WriteKind::Set))?
                    .0,
            );
        }
        self.stmts.push(Stmt::Labelled(position, stmts));
        self.read(&place)
    }

    pub fn leave(&mut self, label: &syn::Lifetime, value: &Value<'a>) -> Outcome<Value<'a>> {
        let Some(&Binding::Label(position)) = self.scope.get(&label.to_string()) else {
            return Err(decline("it has a jump that is not known here"));
        };
        let ty = self.joins[position].ty;
        self.store_in(ty, value)?;
        let cells = self.joins[position]
            .cells
            .take()
            .unwrap_or_else(|| self.cells(ty, self.joins[position].loops.clone()));
        self.joins[position].cells = Some(cells.clone());
        self.write(&Place::Slots(ty, cells), value, WriteKind::Set)?;
        self.stmts.push(Stmt::Leave(position));
        Err(Stop::Diverged)
    }

    /// Runs `body` for each index below `count`.
    pub fn repeat(
        &mut self,
        count: Var,
        body: &mut dyn FnMut(&mut Self, Var) -> Outcome<()>,
    ) -> Outcome<()> {
        let (site, open_powers, turns) = (self.site, self.open_powers, self.tables.whole(count));
        let verdict = self.lessons.unrolls.get(&site).copied();
        let limit = match verdict {
            Some(true) => MAX_TURNS_OF_POWERS,
            _ => MAX_UNROLLED_TURNS,
        };
        let Some(turns) = turns.filter(|&turns| turns <= limit && verdict != Some(false)) else {
            self.rolled_loop(count, false, body)?;
            if verdict.is_none()
                && self.open_powers > open_powers
                && turns.is_some_and(|turns| turns <= MAX_TURNS_OF_POWERS)
            {
                self.lessons.unrolls.insert(site, true);
                return Err(Stop::Retry);
            }
            return Ok(());
        };
        let (vars, stmts) = (self.tables.vars.len(), self.stmts.len());
        for turn in 0..turns {
            let index = self.index(turn as usize);
            body(self, index)?;
            if turn > 0 || turns == 1 {
                continue;
            }
            let mut has_loop = false;
            ir::walk(&self.stmts[stmts..], &mut |stmt| {
                has_loop |= matches!(stmt, Stmt::Loop(_) | Stmt::Routine(_) | Stmt::Recur { .. })
            });
            if has_loop && turns > 3
                || (self.tables.vars.len() - vars) * turns as usize > MAX_UNROLLED_SIZE
                || turns > MAX_UNROLLED_TURNS && self.open_powers > open_powers
            {
                self.lessons.unrolls.insert(site, false);
                return Err(Stop::Retry);
            }
        }
        Ok(())
    }

    /// Only a loop outside every other can give its threads all their work at once.
    pub fn repeat_in_parallel(
        &mut self,
        count: Var,
        body: &mut dyn FnMut(&mut Self, Var) -> Outcome<()>,
    ) -> Outcome<()> {
        if !self.loops.is_empty() {
            return Err(decline("it has a parallel sum inside another loop"));
        }
        let start = self.stmts.len();
        self.rolled_loop(count, true, body)?;
        // The threads get any other input through its whole argument.
        let mut needs_whole = false;
        ir::walk(&self.stmts[start..], &mut |stmt| {
            let path = stmt.reads().and_then(|memory| self.tables[memory].path());
            let first = path.and_then(|own| own.steps.get(own.leading_fields()));
            needs_whole |= first.is_some_and(|own| *own != ir::Step::Index);
        });
        match needs_whole && self.pending.has_foreign_types {
            true => Err(decline(
                "its parallel sum reads an argument that may not be `Sync`",
            )),
            false => Ok(()),
        }
    }

    fn rolled_loop(
        &mut self,
        count: Var,
        is_parallel: bool,
        body: &mut dyn FnMut(&mut Self, Var) -> Outcome<()>,
    ) -> Outcome<()> {
        let index = self.types.index();
        let counter = self.var(index);
        self.loops.push(counter);
        let (first_event, first_own) = (
            self.regions.events.len(),
            Memory(self.tables.memories.len()),
        );
        let (mut stmts, turns_again) = self.nested(|this| body(this, counter))?;
        // Other frames may hold what a recursive loop has allocated.
        if turns_again.is_some() && !self.recursion.loops.contains(&counter) {
            self.at_site("recycle", |this| {
                this.recycle(&mut stmts, first_event, first_own)
            })?;
        }
        self.loops.pop();
        self.stmts.push(Stmt::Loop(Loop {
            is_parallel,
            ..Loop::counted(counter, count, stmts)
        }));
        Ok(())
    }

    pub fn endless(&mut self) -> Var {
        let index = self.types.index();
        self.literal(index, Literal::Code("usize::MAX".into()))
    }
}
