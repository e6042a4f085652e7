//! A loop that the user asked to run on several threads. It is fused, so all that leaves it is sums:
//! each thread has its own, and its own tapes and private arrays.

use std::collections::BTreeSet;

use super::{Emitter, name, zero};
use crate::ir::{Loop, Memory, Slot, Stmt, declared_in, walk, written_in};

impl Emitter<'_> {
    pub(super) fn in_parallel(&self, repeat: &Loop) -> String {
        let (mut own, mut read) = (BTreeSet::new(), BTreeSet::new());
        walk(&repeat.body, &mut |stmt| match stmt {
            Stmt::Grow(memory, _) | Stmt::Push(memory, _) => _ = own.insert(*memory),
            Stmt::Declare(memory) if self.tables[*memory].is_array() => _ = own.insert(*memory),
            _ => read.extend(
                stmt.reads()
                    .filter(|&memory| self.tables[memory].is_array()),
            ),
        });
        let sums = &(&written_in(&repeat.body) - &declared_in(&repeat.body)) - &own;
        let each = |memories: &BTreeSet<Memory>, code: &dyn Fn(Memory, String) -> String| {
            memories
                .iter()
                .map(|&memory| code(memory, name(memory)))
                .collect::<String>()
        };
        let is_cell = |memory: Memory| self.tables[memory].is_cell();

        let borrows = each(&(&(&read - &own) | &sums), &|memory, name| {
            if is_cell(memory) {
                String::new()
            } else {
                format!("let {name} = &{name}[..];")
            }
        });
        let declarations = each(&own, &|memory, _| {
            self.declaration(memory).unwrap_or_default()
        });
        let zeros = each(&sums, &|memory, name| match (
            zero(self.tables[memory].ty),
            is_cell(memory),
        ) {
            (zero, true) => format!("let mut {name} = {zero};"),
            (zero, false) => format!("let mut {name} = __f::filled({name}.len(), {zero});"),
        });
        let additions = each(&sums, &|memory, name| match is_cell(memory) {
            true => self.addition(
                &Slot::from(memory),
                self.tables[memory].ty,
                &format!("{name}_part"),
            ),
            false => format!("__rt::add_each(&mut {name}[..], &{name}_part[..]);"),
        });
        let (results, parts) = (
            each(&sums, &|_, name| name + ","),
            each(&sums, &|memory, name| match is_cell(memory) {
                true => format!("{name}_part,"),
                false => format!("ref {name}_part,"),
            }),
        );
        let (counter, count, body) = (
            self.var(repeat.counter),
            self.var(repeat.count),
            self.block(&repeat.body),
        );
        format!(
            "let __parts = {{ {borrows} __f::in_parallel({count}, #[inline(always)] move |__isa, __turns| {{
                {declarations} {zeros}
                for {counter} in __turns {{\n{body} }}
                __f::Some(({results}))
            }})? }};
            for &({parts}) in &__parts {{ {additions} }}
            __f::release_parts(__parts);"
        )
    }
}
