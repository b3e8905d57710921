<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="textures" tilewidth="64" tileheight="64" tilecount="32" columns="8">
 <image source="../pictures/textures.64x64.png" width="512" height="256"/>
 <tile id="2" type="glow"/>
 <tile id="4" type="glow"/>
 <tile id="6" type="glow"/>
 <tile id="9" type="glow"/>
 <tile id="12" type="glow"/>
 <tile id="13" type="glow"/>
 <tile id="19" type="glow"/>
 <tile id="27" type="lamp"/>
 <tile id="29" type="lamp"/>
 <tile id="31" type="lamp"/>
</tileset>
