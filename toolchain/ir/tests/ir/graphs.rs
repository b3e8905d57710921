//! Dominators and loops of random graphs, against their definitions.

use fastrand::Rng;
use sd8516_ir::{Block, Cfg, Dominators, Loops};

/// Whether `to` can be reached from `from` without going through `avoided`.
fn reaches(edges: &[Vec<Block>], from: Block, to: Block, avoided: Block) -> bool {
    let (mut seen, mut pending) = (vec![avoided], vec![from]);
    while let Some(block) = pending.pop() {
        if !seen.contains(&block) {
            seen.push(block);
            pending.extend(&edges[block.0 as usize]);
        }
    }
    seen[1..].contains(&to)
}

#[test]
fn dominators_and_loops_match_their_definitions() {
    for seed in 0..1000 {
        let mut rng = Rng::with_seed(seed);
        let count = rng.u32(2..12);
        let edges: Vec<Vec<Block>> = (0..count)
            .map(|_| (0..rng.u8(1..3)).map(|_| Block(rng.u32(1..count))).collect())
            .collect();
        let cfg =
            Cfg::from_successors(edges.len(), |block| edges[block.0 as usize].iter().copied());
        let dominators = Dominators::new(&cfg);
        let loops = Loops::new(&cfg, &dominators);
        for (&a, &b) in cfg.order.iter().flat_map(|a| cfg.order.iter().map(move |b| (a, b))) {
            assert_eq!(
                dominators.dominates(a, b),
                !reaches(&edges, Block::ENTRY, b, a),
                "seed {seed}"
            );
            let mut latches =
                cfg.predecessors(a).iter().filter(|&&latch| dominators.dominates(a, latch));
            let is_inside = latches.any(|&latch| a == b || reaches(&edges, b, latch, a));
            let own = loops.loop_of(a).filter(|&id| loops.loops[id].header == a);
            assert_eq!(own.is_some_and(|id| loops.contains(id, b)), is_inside, "seed {seed}");
            assert_eq!(
                own.is_some_and(|id| loops.blocks(id).contains(&b)),
                is_inside,
                "seed {seed}"
            );
        }
    }
}
