//! Each kind of asset, from files to the bytes that a program gets.

mod maps;
mod pictures;
mod sounds;

use sd8516_assets::Converted;

type Files<'a> = [(&'a str, &'a [u8])];

/// An error is `file:line: message`, or has no line.
fn try_convert(files: &Files) -> Result<Converted, String> {
    let folder = tempfile::tempdir().unwrap();
    let paths: Vec<_> = files.iter().map(|(name, _)| folder.path().join(name)).collect();
    for (path, (_, bytes)) in paths.iter().zip(files) {
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }
    sd8516_assets::convert(&paths, &mut Vec::new(), &|_| false).map_err(|error| {
        let line = error.offset.map_or(String::new(), |offset| {
            let text = sd8516_assets::decode_text(std::fs::read(&error.path).unwrap()).into_bytes();
            format!(":{}", text[..offset.min(text.len())].split(|&byte| byte == b'\n').count())
        });
        let message = format!("{}{line}: {}", error.path.display(), error.message);
        message.replace(&format!("{}{}", folder.path().display(), std::path::MAIN_SEPARATOR), "")
    })
}

#[track_caller]
fn convert(files: &Files) -> Converted {
    try_convert(files).unwrap()
}

#[track_caller]
fn refuses(files: &Files, start: &str) {
    let message = try_convert(files).err().expect("it is refused");
    assert!(message.starts_with(start), "{message}");
}

#[track_caller]
fn array<'a>(converted: &'a Converted, name: &str) -> &'a [u8] {
    let index = converted.object.symbols.iter().position(|symbol| symbol.name == name);
    &converted.object.sections[index.expect(name)].bytes
}

fn words(bytes: &[u8]) -> Vec<u16> {
    bytes.as_chunks().0.iter().copied().map(u16::from_le_bytes).collect()
}

#[test]
fn names_come_from_files_and_must_differ() {
    let names = ["Big Boss.16x16.PNG", "walk.2.png", "1up.wav", "small.font.4x6.png", "été.mml"];
    let names = names.map(|name| sd8516_assets::c_name(name.as_ref()));
    assert_eq!(names, ["big_boss_png", "walk_2_png", "_1up_wav", "small_png", "_t__mml"]);

    let twins: &Files = &[("a/tune.mml", b"C"), ("b/tune.mml", b"D")];
    refuses(twins, "b/tune.mml: it and a/tune.mml would both be tune_mml");
    let settings =
        ("assets.toml", &b"\xEF\xBB\xBF# \xE9\r\n[\"b/tune.mml\"]\r\nname = \"other\""[..]);
    assert_eq!(array(&convert(&[twins, &[settings]].concat()), "other"), b"D\0");
}

#[test]
fn mistakes_in_the_settings_name_their_line() {
    for (text, message) in [
        ("\n[\"tune.mml\"]\nrate = 8000", "3: 'rate' means nothing for tune.mml"),
        ("[\"tune.mml\"]\nnmae = 1", "2: unknown field `nmae`"),
        ("[\"tune.mml\"]\nname = \"a;b\"", "2: a name in C has"),
        ("[\"tune.mml\"]\nname = \"_start\"", "2: a name in C has"),
        ("\n[tune.mml]", "2: no asset is called \"tune\""),
        ("colours = 17", "1: the screen has 16 or 256"),
        ("version = 2", "1: only version 1"),
        ("\n\nframe = [", "3: "),
    ] {
        let files = [("tune.mml", &b"C"[..]), ("assets.toml", text.as_bytes())];
        refuses(&files, &format!("assets.toml:{message}"));
    }
}

#[test]
fn damaged_files_are_refused_or_converted_but_never_panic() {
    let mut random = fastrand::Rng::with_seed(7);
    let files = [
        ("tiles.png", maps::tiles()),
        ("map.tmx", maps::tmx(maps::CSV, maps::EXTRAS).into()),
        ("other.tmj", maps::TMJ.into()),
        ("sound.wav", sounds::wav(1, 2, 2, 8000, &[1; 16])),
        ("tune.mml", b"T90 @5,64 [C8. {D>E}]3; @E1,2,3,4 R".into()),
        ("assets.toml", b"[\"tiles.png\"]\nframe = [2, 2]\nmargin = 0\nspacing = 0".into()),
    ];
    let outcomes = (0..600).map(|_| {
        let mut files = files.clone();
        let bytes = &mut files[random.usize(..6)].1;
        for _ in 0..random.usize(1..3) {
            let at = random.usize(..bytes.len());
            bytes[at] =
                if bytes[at].is_ascii_digit() { random.u8(b'0'..=b'9') } else { random.u8(..) };
        }
        let files: Vec<_> = files.iter().map(|(name, bytes)| (*name, &bytes[..])).collect();
        try_convert(&files).is_ok()
    });
    let accepted = outcomes.filter(|&is_ok| is_ok).count();
    assert!((30..570).contains(&accepted), "{accepted}");
}
