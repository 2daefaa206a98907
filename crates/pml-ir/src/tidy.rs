//! Removes the many small blocks that lowering leaves, which cost both executors time.

use crate::{Block, BlockId, Terminator};

pub(crate) fn tidy(mut blocks: Vec<Block>) -> Vec<Block> {
    skip_empty(&mut blocks);
    let order = reverse_postorder(&mut blocks);
    let mut predecessors = vec![0_u32; blocks.len()];
    for &block in &order {
        blocks[block]
            .terminator
            .for_each_target(|target| predecessors[target.0 as usize] += 1);
    }

    let mut blocks: Vec<_> = blocks.into_iter().map(Some).collect();
    let mut new_ids = vec![0; blocks.len()];
    let mut kept = Vec::new();
    for id in order {
        let Some(mut block) = blocks[id].take() else {
            continue;
        };
        while let Terminator::Jump(BlockId(next)) = block.terminator
            && predecessors[next as usize] == 1
            && let Some(next) = blocks[next as usize].take()
        {
            block.instructions.extend(next.instructions);
            block.terminator = next.terminator;
        }
        new_ids[id] = kept.len() as u32;
        kept.push(block);
    }
    for block in &mut kept {
        block
            .terminator
            .for_each_target(|target| target.0 = new_ids[target.0 as usize]);
    }
    kept
}

/// Sends each jump to an empty block on to where that block leads.
fn skip_empty(blocks: &mut [Block]) {
    let mut onward: Vec<u32> = (0..blocks.len() as u32).collect();
    let resolve = |onward: &mut [u32], mut at: u32| {
        while onward[at as usize] != at {
            onward[at as usize] = onward[onward[at as usize] as usize];
            at = onward[at as usize];
        }
        at
    };
    for (id, block) in blocks.iter().enumerate().skip(1) {
        if let (true, &Terminator::Jump(next)) = (block.instructions.is_empty(), &block.terminator)
        {
            onward[id] = resolve(&mut onward, next.0);
        }
    }
    for block in blocks {
        block
            .terminator
            .for_each_target(|target| target.0 = resolve(&mut onward, target.0));
    }
}

fn reverse_postorder(blocks: &mut [Block]) -> Vec<usize> {
    let mut seen = vec![false; blocks.len()];
    let mut order = Vec::new();
    let mut stack = vec![(0, false)];
    while let Some((block, finished)) = stack.pop() {
        if finished {
            order.push(block);
        } else if !std::mem::replace(&mut seen[block], true) {
            stack.push((block, true));
            blocks[block]
                .terminator
                .for_each_target(|target| stack.push((target.0 as usize, false)));
        }
    }
    order.reverse();
    order
}
