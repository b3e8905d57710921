//! Project folders and their assets, as programs see them.

use crate::Folder;

const TILESET: &str = r#"<tileset tilewidth="2" tileheight="2"><image source="../tiles.png" trans="ff00ff"/>
    <tile id="0"><properties><property name="solid" type="bool" value="true"/><property name="cost" type="int" value="70000"/></properties></tile>
    <tile id="1" type="water"><animation><frame tileid="1" duration="100"/><frame tileid="0" duration="50"/></animation></tile>
    </tileset>"#;

const TEMPLATE: &str = r#"<template><tileset firstgid="7" source="set.tsx"/>
    <object type="bat" gid="8" width="2" height="2"><properties><property name="speed" type="float" value="1.5"/></properties></object>
    </template>"#;

const MAP: &str = r#"<map parallaxoriginx="2" width="3" height="1" tilewidth="2" tileheight="2"><tileset firstgid="1" source="set.tsx"/>
    <properties><property name="title">a &amp; b</property></properties>
    <imagelayer offsety="50" parallaxx="0.5" repeatx="1"><image source="../tiles.png" trans="ff00ff"/></imagelayer>
    <layer name="Ground"><data encoding="csv">1,2684354561,2</data></layer>
    <layer name="Ground" visible="0"><data encoding="csv">2,2,2</data></layer>
    <objectgroup><object template="bat.tx" x="4" y="10"/></objectgroup></map>"#;

/// Two tiles, of red, blue, white and the key colour.
fn add_tiles(folder: &Folder, name: &str) {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 4, 2);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(&[255, 0, 255, 255, 0, 0, 0, 0, 255, 255, 255, 255][..]);
    encoder.write_header().unwrap().write_image_data(&[1, 2, 3, 3, 0, 0, 3, 1]).unwrap();
    std::fs::write(folder.0.path().join(name), file).unwrap();
}

#[test]
fn a_level_is_drawn_as_tiled_shows_it() {
    let folder = Folder::with(&[
        ("game/src/main.c", include_str!("assets.c")),
        ("game/assets/maps/cave.tmx", MAP),
        ("game/assets/maps/set.tsx", TILESET),
        ("game/assets/maps/bat.tx", TEMPLATE),
        ("game/theme.mml", "CDE // beside the sources, and named by them"),
        ("game/s.png", "beside the sources, and not named"),
    ]);
    add_tiles(&folder, "game/assets/tiles.png");
    folder.output(
        "sd8516 run --headless game -Wall -Wextra; sd8516 run --headless game -O0
        cd game; sd8516 cc -c src/main.c assets theme.mml -o main.o
        sd8516 ld main.o assets theme.mml -o linked; sd8516 run --headless linked
        sd8516 cc -### src/main.c assets theme.mml 2>&1 | sh; sd8516 run --headless a.out",
    );
}

#[test]
fn assembly_gets_the_assets_too() {
    let source = r#".include "vc3.inc"
        .include "assets.inc"
        CALL assets_load_palette
        POKE BYTE [PALETTE_READ], #16
        LDAL [PALETTE_ENTRY + 2]
        STAL [CONSOLE_OUT]
        LDAL [tiles_png_pixels + TILES_PNG_WIDTH]
        STAL [CONSOLE_OUT]
        RET"#;
    let folder = Folder::with(&[("game/main.sda", source)]);
    add_tiles(&folder, "game/tiles.2x2.png");
    folder.output("sd8516 run --headless game > out");
    assert_eq!(folder.read("out"), [0xFF, 18]);
}

#[test]
fn mistakes_are_shown_where_they_are() {
    let source = "#include \"assets.h\"\nint main(void) { screen_mode(MODE_128X128X16); }";
    let folder = Folder::with(&[("game/main.c", source), ("game/assets/a.mml", "C\nD T0")]);
    folder.refuses("sd8516 cc game", &["game/assets/a.mml:2:4: error: a tempo is from 1"]);
    for start in [&b"\xEF\xBB\xBF"[..], b"// \xE9\xE9\xE9"] {
        let tune = [start, b"\nT0\nC\nD\nE\nF"].concat();
        std::fs::write(folder.0.path().join("game/assets/a.mml"), tune).unwrap();
        folder.refuses("sd8516 cc game", &["game/assets/a.mml:2:2: error: a tempo"]);
    }
    folder.output("rm game/assets/a.mml");
    add_tiles(&folder, "game/assets/tiles.png");
    folder.refuses("sd8516 cc game", &["main.c:2", "the pictures use colours above 15"]);
    folder.output("echo 'colours = 16' > game/assets.toml; sd8516 cc game");
    folder.refuses("sd8516 cc game -o game/assets/tiles.png", &["it is also an input"]);
    for name in ["true", "int", "draw_pixel", "exit", "NULL", "assets_palette", "main"] {
        folder.output(&format!("printf '[\"tiles.png\"]\\nname = \"{name}\"' > game/assets.toml"));
        folder.refuses("sd8516 cc game", &[&format!("tiles.png: it would define {name}, which")]);
    }
}
