//! Hands out an array itself, where an output would only be a copy of its first elements.
//!
//! A backward sweep may undo writes to that array, so this is only for a program that gets none.

use crate::ir::{Memory, Output, Program, Stmt, Type, Var, WriteKind, growths};

pub fn without_copies(program: &mut Program) {
    for at in 0..program.outputs.len() {
        let is_free = |array: &Memory| program.outputs.iter().all(|output| output.array != *array);
        if let Some((array, count)) =
            original(program, program.outputs[at]).filter(|(array, _)| is_free(array))
        {
            let length = program.tables.declare_cell(&mut program.body, Type::INDEX);
            program
                .body
                .push(Stmt::Write(length.into(), count, WriteKind::Set));
            (program.outputs[at].array, program.outputs[at].length) = (array, Some(length));
        }
    }
}

/// Outputs are copied after the function has ended, so nothing changes the original any more.
fn original(program: &Program, output: Output) -> Option<(Memory, Var)> {
    program.body.iter().find_map(|stmt| {
        let Stmt::Loop(copy) = stmt else {
            return None;
        };
        let [Stmt::Let(element, read), Stmt::Write(to, value, _)] = &copy.body[..] else {
            return None;
        };
        let from = read.slot()?;
        let is_copy = to.memory == output.array
            && element == value
            && [&from.indices[..], &to.indices] == [[copy.counter]; 2];
        let is_whole = length(program, to.memory) == Some(copy.count);
        let is_own = program.tables[from.memory].is_array() && !from.lenient;
        (is_copy && is_whole && is_own).then_some((from.memory, copy.count))
    })
}

/// Of an array that grows once, whatever happens.
fn length(program: &Program, array: Memory) -> Option<Var> {
    let grown = |stmt: &Stmt| match stmt {
        Stmt::Grow(own, length) if *own == array => Some(*length),
        _ => None,
    };
    let is_only = |_: &Var| growths(&program.body)[&array].len() == 1;
    program.body.iter().find_map(grown).filter(is_only)
}
