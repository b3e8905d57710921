#[global_allocator]
static ALLOCATOR: sd8516_system::Allocator = sd8516_system::Allocator;

#[test]
fn a_block_keeps_its_contents_as_it_grows_large_and_shrinks() {
    let mut numbers = Vec::new();
    for number in 0..3_000_000_u32 {
        numbers.push(number);
    }
    assert!(numbers.iter().copied().eq(0..3_000_000));
    numbers.truncate(100);
    numbers.shrink_to_fit();
    assert!(numbers.into_iter().eq(0..100));
}

#[test]
#[cfg(target_os = "linux")]
fn a_large_table_of_zeros_takes_no_memory_when_it_is_made_again() {
    let resident_pages = || -> usize {
        let figures = std::fs::read_to_string("/proc/self/statm").unwrap();
        figures.split(' ').nth(1).unwrap().parse().unwrap()
    };
    let before = resident_pages();
    for size in [60 << 20, 60 << 20, 256 << 20, 256 << 20] {
        let _table = std::hint::black_box(vec![0_u8; size]);
        assert!(resident_pages() < before + (40 << 20) / 4096);
    }
}

#[test]
fn blocks_of_every_size_are_aligned_and_zeroed() {
    #[derive(Clone, Copy)]
    #[repr(align(64))]
    struct Line(#[expect(dead_code)] u8);
    for count in 1..200 {
        drop(std::hint::black_box(vec![u64::MAX; count]));
        let words = std::hint::black_box(vec![0_u64; count]);
        assert!(words.as_ptr().is_aligned() && words.iter().all(|&word| word == 0), "{count}");
        let (wide, lines) = std::hint::black_box((vec![0_u128; count], vec![Line(1); count]));
        assert!(wide.as_ptr().is_aligned() && lines.as_ptr().is_aligned(), "{count}");
    }
}
