//! A trace keeps every step anyway, so in its body a checkpoint is an ordinary block.

use crate::ir::{Block, Form, Stmt};

pub fn ignore_checkpoints(block: &mut Block) {
    for stmt in &mut block.stmts {
        if let Stmt::Branch(branch) = stmt
            && let Form::Checkpoint(_) = branch.form
        {
            branch.form = Form::Block(None);
        }
        stmt.blocks_mut().into_iter().for_each(ignore_checkpoints);
    }
}
