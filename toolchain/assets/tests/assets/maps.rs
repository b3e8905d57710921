use std::io::Write;

use base64::Engine;
use flate2::Compression;

use crate::pictures::{BLUE, CLEAR, RED, WHITE, png};
use crate::{array, convert, refuses, words};

/// Empty, plain, flipped both ways, and turned a quarter clockwise.
const CELLS: [u32; 4] = [0, 1, 0xC000_0002, 0xA000_0001];
pub const CSV: &str = "<data encoding='csv'>\r\n0,1,\r\n3221225474,2684354561\r\n</data>";

pub const EXTRAS: &str = r#"<group offsetx="10"><objectgroup>
    <object id="4" name="a &quot;b&quot;" type="Big Bat" gid="2" x="3.4" y="8" width="2" height="2">
     <properties><property name="speed" type="float" value="1.5"/>
      <property name="home" type="class"><properties><property name="open" type="bool" value="true"/></properties></property>
     </properties>
    </object>
    <object id="5" x="1" y="1"><polygon points="0,0 4,-2"/></object>
    </objectgroup></group>"#;

/// The same map as `tmx(CSV, EXTRAS)`.
pub const TMJ: &str = r#"{"type": "map", "orientation": "orthogonal", "infinite": false,
    "width": 2, "height": 2, "tilewidth": 2, "tileheight": 2,
    "tilesets": [{"firstgid": 1, "tilewidth": 2, "tileheight": 2, "image": "tiles.png", "tiles": [
        {"id": 0, "properties": [{"name": "solid", "type": "bool", "value": true}],
         "animation": [{"tileid": 0, "duration": 100}, {"tileid": 1, "duration": 50}]}]}],
    "layers": [{"type": "tilelayer", "name": "Ground", "data": [0, 1, 3221225474, 2684354561]},
        {"type": "group", "offsetx": 10, "layers": [{"type": "objectgroup", "objects": [
            {"id": 4, "name": "a \"b\"", "type": "Big Bat", "gid": 2, "x": 3.4, "y": 8, "width": 2, "height": 2,
             "properties": [{"name": "speed", "type": "float", "value": 1.5},
                            {"name": "home", "type": "class", "value": {"open": true}}]},
            {"id": 5, "type": "", "x": 1, "y": 1, "polygon": [{"x": 0, "y": 0}, {"x": 4, "y": -2}]}]}]}]}"#;

pub fn tiles() -> Vec<u8> {
    png(4, &[RED, BLUE, WHITE, WHITE, CLEAR, CLEAR, WHITE, RED])
}

pub fn tmx(data: &str, extras: &str) -> String {
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
        <map orientation="orthogonal" width="2" height="2" tilewidth="2" tileheight="2" infinite="0">
         <tileset firstgid="1" tilewidth="2" tileheight="2"><image source="tiles.png"/>
          <tile id="0"><properties><property name="solid" type="bool" value="true"/></properties>
           <animation><frame tileid="0" duration="100"/><frame tileid="1" duration="50"/></animation></tile></tileset>
         <layer name="Ground">{data}</layer>{extras}
        </map>"#
    )
}

#[test]
fn every_layer_encoding_gives_the_same_cells() {
    let bytes = CELLS.map(u32::to_le_bytes).concat();
    let mut zlib = flate2::write::ZlibEncoder::new(Vec::new(), Compression::fast());
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Compression::fast());
    zlib.write_all(&bytes).and_then(|()| gzip.write_all(&bytes)).unwrap();
    let zstd =
        ruzstd::encoding::compress_to_vec(&bytes[..], ruzstd::encoding::CompressionLevel::Fastest);
    let packed = [
        ("", bytes),
        ("zlib", zlib.finish().unwrap()),
        ("gzip", gzip.finish().unwrap()),
        ("zstd", zstd),
    ];
    let packed = packed.map(|(name, bytes)| {
        let text = base64::prelude::BASE64_STANDARD.encode(bytes);
        format!("<data encoding='base64' compression='{name}'>\n  {text}\n</data>")
    });
    let elements =
        format!("<data>{}</data>", CELLS.map(|cell| format!("<tile gid='{cell}'/>")).concat());
    for data in packed.into_iter().chain([elements, CSV.into()]) {
        let converted = convert(&[("a.tmx", tmx(&data, "").as_bytes()), ("tiles.png", &tiles())]);
        assert_eq!(
            words(array(&converted, "a_tmx_ground_cells")),
            [0, 1, 0xC002, 0x4003],
            "{data}"
        );
        assert_eq!(array(&converted, "tiles_png_pixels"), [16, 17, 0, 0, 15, 15, 15, 16]);
    }
}

#[test]
fn json_gives_what_xml_does() {
    let xml = convert(&[("a.tmx", tmx(CSV, EXTRAS).as_bytes()), ("tiles.png", &tiles())]);
    let json = convert(&[("a.tmj", TMJ.as_bytes()), ("tiles.png", &tiles())]);
    assert_eq!(json.source.replace("tmj", "tmx"), xml.source);
    assert_eq!(json.c_header.replace("tmj", "tmx").replace("TMJ", "TMX"), xml.c_header);
    let contents = |converted: sd8516_assets::Converted| -> Vec<_> {
        converted.object.sections.into_iter().map(|section| section.bytes).collect()
    };
    assert!(xml.source.contains(r#"{1, "a \042b\042", 4, 13, 6, 2, 2, 0, 2, "#), "{}", xml.source);
    assert_eq!(contents(json), contents(xml));
}

#[test]
fn a_map_that_cannot_be_drawn_is_refused() {
    let map = tmx(CSV, "");
    for (from, to, message) in [
        ("0,1,", "0,9,", "6: the tile at 1, 0 of \"Ground\" is number 9, which is in no tileset"),
        ("0,1,", "0,", "6: a layer's data is damaged: it does not have the layer's 4 cells"),
        ("orthogonal", "isometric", "2: this map is \"isometric\""),
        ("infinite=\"0\"", "infinite=\"1\"", "2: this map has no edges"),
        (" width=\"2\"", " width=\"20000\"", "2: this map is 40000x4"),
        ("tiles.png", "gone.png", "3: cannot find the picture gone.png"),
        ("</map>", "", "10: this is not a whole Tiled file"),
        ("</layer>", &"<group>".repeat(99), "9: this is not a whole Tiled file: it nests"),
    ] {
        let text = map.replace(from, to);
        refuses(
            &[("a.tmx", text.as_bytes()), ("tiles.png", &tiles())],
            &format!("a.tmx:{message}"),
        );
    }
}

#[test]
fn classes_never_share_a_name_in_c() {
    let with_objects = |first: &str, second: &str| {
        tmx(
            CSV,
            &format!(
                "<objectgroup><object type='{first}'/><object type='{second}'/></objectgroup>"
            ),
        )
    };
    for (map, message) in [
        (with_objects("Враг", "Ключ"), r#"9: "Ключ" and "Враг" would both be OBJECT_____"#),
        (with_objects("speed+", "speed-"), r#"9: "speed-" and "speed+" would both be"#),
        (with_objects("bat", "kinds"), r#"9: "kinds" and the number of kinds"#),
        (tmx(CSV, "").replace("<tile id", "<tile type='Solid' id"), r#"4: "Solid" and "solid""#),
    ] {
        refuses(&[("tiles.png", &tiles()), ("a.tmx", map.as_bytes())], &format!("a.tmx:{message}"));
    }
    convert(&[("tiles.png", &tiles()), ("a.tmx", with_objects("Враг", "Враг").as_bytes())]);
}
