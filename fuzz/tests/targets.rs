//! Keeps the targets and their seeds in step with the product.

use sd8516_fuzz::{TARGETS, mutate};

const SAMPLES: usize = 10;

#[test]
fn each_target_has_seeds_and_survives_some_of_them_edited() {
    let mut random = fastrand::Rng::with_seed(0);
    for target in TARGETS {
        let seeds = (target.seeds)();
        assert!(!seeds.is_empty(), "{} has no seeds", target.name);
        for seed in random.choose_multiple(seeds, SAMPLES) {
            (target.run)(&seed);
            (target.run)(&mutate::text(&seed, &mut random));
        }
    }
}
