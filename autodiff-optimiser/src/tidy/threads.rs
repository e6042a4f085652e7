//! Whether threads can share out the loops that the user asked them to.

use crate::ir::{Loop, Program, Stmt, Tables, WriteKind, declared_in, walk, written_in};

pub fn threads_share_only_sums(program: &Program) -> bool {
    let mut holds = true;
    walk(&program.body, &mut |stmt| {
        if let Stmt::Loop(repeat) = stmt {
            holds &= !repeat.is_parallel || shares_only_sums(repeat, &program.tables);
        }
    });
    holds
}

fn shares_only_sums(repeat: &Loop, tables: &Tables) -> bool {
    let shared = &written_in(&repeat.body) - &declared_in(&repeat.body);
    let mut holds = shared.len() <= 1;
    walk(&repeat.body, &mut |stmt| {
        if let Some(memory) = stmt.reads().or(stmt.writes())
            && shared.contains(&memory)
        {
            holds &= tables[memory].is_cell() && matches!(stmt, Stmt::Write(.., WriteKind::Add));
        }
    });
    holds
}
