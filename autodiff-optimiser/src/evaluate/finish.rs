//! What can be done only once every type and region is known.

use std::collections::BTreeMap;

use super::Evaluator;
use super::model::types::TypeId;
use crate::activity::Nodes;
use crate::assumptions::Assumptions;
use crate::evaluate::model::regions::Part;
use crate::ir::{Block, Literal, Memory, Op, Program, Rule, Scalar, Stmt, Type, Var, WriteKind};

/// A region's memory, and the innermost loop whose iterations each have it to themselves.
struct Home {
    top: Memory,
    arrays: Vec<Memory>,
    shrinks: bool,
    counter: Option<Var>,
}

/// A slope by a constant need not be worked out.
fn drop_idle_slopes(block: &mut Block, varied: &Nodes) {
    for stmt in block {
        match stmt {
            Stmt::Let(_, expr)
                if expr.op == Op::Rule(Rule::WITH_SLOPE) && !varied.var(expr.args[1]) =>
            {
                expr.op = Op::Copy;
                expr.args.truncate(1);
            }
            other => other
                .blocks_mut()
                .into_iter()
                .for_each(|inner| drop_idle_slopes(inner, varied)),
        }
    }
}

impl Evaluator<'_> {
    pub(super) fn finish(mut self, outcome: Program) -> Result<(Program, Assumptions), String> {
        self.check_whole()
            .map_err(|reason| self.located(None, reason))?;
        self.confirm_defaults()?;
        self.rule_out_dropped_coercions()?;
        self.rule_out_doubled_references()?;
        self.check_one_sided_calls()?;
        let homes = self.homes();
        let body = self.settled_body(&homes);
        self.settle_types()
            .map_err(|reason| self.located(None, &reason))?;
        self.confirm_calls();
        let mut program = Program {
            tables: std::mem::take(&mut self.tables),
            body,
            ..outcome
        };
        if !program.tables[program.result].ty.is_float() {
            return Err(self.located(None, "its result is no float"));
        }
        let varied = Nodes::varied(&program);
        self.check_constants(&varied, &homes)?;
        drop_idle_slopes(&mut program.body, &varied);
        Ok((program, self.assumptions))
    }

    fn check_whole(&self) -> Result<(), &'static str> {
        if self.pending.has_open_length {
            return Err("the length of an array is not known here");
        }
        if !self.pending.awaited.is_empty() {
            return Err("the type of a `Default::default()` or an `into()` is not known here");
        }
        if self.pending.prints && self.recursion.calls_for_real {
            return Err("it calls a recursive function, and may print");
        }
        let is_changed = |&region: &TypeId| {
            self.types.region(region).is_written || self.types.region(region).shrinks
        };
        if self.regions.frozen.iter().any(is_changed) {
            return Err("it changes a closure's own array, or a short one through a slice of it");
        }
        if self
            .regions
            .copied
            .iter()
            .any(|&region| self.types.region(region).is_mixed)
        {
            return Err("it moves a `Vec` that may also be an array");
        }
        Ok(())
    }

    fn settled_body(&mut self, homes: &BTreeMap<TypeId, Home>) -> Block {
        let parts: Vec<_> = self
            .regions
            .arrays
            .iter()
            .map(|(&memory, &part)| (memory, part))
            .collect();
        let merged: BTreeMap<_, _> = parts
            .into_iter()
            .map(|(memory, (region, part))| (memory, self.part_of_region(region, part)))
            .collect();
        let mut body = std::mem::take(&mut self.stmts);
        body.iter_mut()
            .for_each(|stmt| stmt.redirect(&|memory| *merged.get(&memory).unwrap_or(&memory)));
        self.settle_regions(&mut body, None, homes);
        body
    }

    fn confirm_calls(&mut self) {
        if let Some(path) = self.source.module_path(self.home) {
            self.assumptions.module_path_is(&path);
        }
        for call in &self.pending.borrowed_number_calls {
            let types = call
                .operands
                .iter()
                .map(|&operand| self.tables[operand].ty.scalar.name());
            self.assumptions.reaches_number(
                &call.venue,
                &call.borrow,
                &Vec::from_iter(types),
                &call.name,
            );
        }
        if self.source.survey.has_unlisted_macros {
            let macros = "vec matches assert assert_eq assert_ne debug_assert debug_assert_eq debug_assert_ne";
            let of_std = macros
                .split(' ')
                .filter(|name| !self.source.survey.macros.contains(*name));
            of_std.for_each(|name| self.assumptions.macro_is_of_std(name));
            for name in self.pending.derives.get_mut().iter() {
                self.assumptions.derive_is_of_std(name);
            }
        }
    }

    fn check_constants(
        &mut self,
        varied: &Nodes,
        homes: &BTreeMap<TypeId, Home>,
    ) -> Result<(), String> {
        let is_varied = |region| {
            let home = homes.get(&self.types.root(region));
            home.is_some_and(|home| home.arrays.iter().any(|&array| varied.memory(array)))
        };
        let numbers = self
            .pending
            .constant_numbers
            .iter()
            .filter(|own| varied.var(own.value));
        let regions = self
            .pending
            .constant_regions
            .iter()
            .filter(|own| is_varied(own.value));
        let calls = numbers
            .map(|own| (own.at, own.callee.clone()))
            .chain(regions.map(|own| (own.at, own.callee.clone())));
        for (at, callee) in Vec::from_iter(calls) {
            self.at = at;
            self.note_obstacle(format!(
                "it may pass a differentiated value to `{callee}`, which has neither #[differentiate] nor a scalar rule"
            ));
        }
        if self.obstacles.is_empty() {
            Ok(())
        } else {
            Err(self.obstacles())
        }
    }

    fn homes(&mut self) -> BTreeMap<TypeId, Home> {
        let mut common: BTreeMap<TypeId, Vec<Var>> = BTreeMap::new();
        for (ty, loops) in &self.regions.sightings {
            for region in self.types.regions(*ty) {
                let shared = common.entry(region).or_insert_with(|| loops.clone());
                shared.truncate(shared.iter().zip(loops).take_while(|(a, b)| a == b).count());
            }
        }
        let home = |(region, loops): (TypeId, Vec<Var>)| {
            let leaves = 0..self.types.leaves(self.types.region(region).element).len();
            let arrays = leaves
                .map(|position| self.part_of_region(region, Part::Leaf(position)))
                .collect();
            let (top, shrinks) = (
                self.part_of_region(region, Part::Top),
                self.types.region(region).shrinks,
            );
            (
                region,
                Home {
                    top,
                    arrays,
                    shrinks,
                    counter: loops
                        .into_iter()
                        .rfind(|own| !self.recursion.loops.contains(own)),
                },
            )
        };
        common.into_iter().map(home).collect()
    }

    /// `counter` is that of the loop whose body this is.
    fn settle_regions(
        &self,
        block: &mut Block,
        counter: Option<Var>,
        homes: &BTreeMap<TypeId, Home>,
    ) {
        self.settle_statements(block, homes);
        let own = homes.values().filter(|home| home.counter == counter);
        block.splice(
            ..0,
            own.flat_map(|home| home.arrays.iter().chain([&home.top]))
                .map(|&memory| Stmt::Declare(memory)),
        );
    }

    fn settle_statements(&self, block: &mut Block, homes: &BTreeMap<TypeId, Home>) {
        let home = |memory| homes.get(&self.regions.arrays.get(&memory)?.0);
        for mut stmt in std::mem::take(block) {
            match &mut stmt {
                Stmt::Grow(leaves, length) => {
                    block.extend(
                        home(*leaves)
                            .into_iter()
                            .flat_map(|home| &home.arrays)
                            .map(|&array| Stmt::Grow(array, *length)),
                    );
                    continue;
                }
                Stmt::Write(slot, _, kind)
                    if home(slot.memory).is_some_and(|home| home.shrinks) =>
                {
                    *kind = WriteKind::Set
                }
                Stmt::Loop(repeat) => {
                    self.settle_regions(&mut repeat.body, Some(repeat.counter), homes)
                }
                other => other
                    .blocks_mut()
                    .into_iter()
                    .for_each(|inner| self.settle_statements(inner, homes)),
            }
            block.push(stmt);
        }
    }

    fn settle_types(&mut self) -> Result<(), String> {
        let settled = |ty| {
            self.types
                .settled(ty)
                .map(Type::single)
                .ok_or("the type of a number is not known here")
        };
        for (var, &ty) in self.tables.vars.iter_mut().zip(&self.var_types) {
            var.ty = settled(ty)?;
            if let (Some(Literal::Code(code)), false) = (&var.literal, var.ty.is_float())
                && let Ok(number) = code.trim_start_matches('-').parse()
            {
                var.literal = Some(Literal::Whole(number));
            }
        }
        for (memory, &ty) in self.tables.memories.iter_mut().zip(&self.memory_types) {
            memory.ty = settled(ty)?;
        }
        let overflows = |var: Var| matches!((self.tables[var].ty.scalar, self.tables.whole(var)), (int @ Scalar::Int(_), Some(number)) if !int.name().ends_with("size") && !int.holds(number));
        if (0..self.tables.vars.len()).map(Var).any(overflows) {
            return Err("a constant does not fit its type".to_owned());
        }
        Ok(())
    }
}
