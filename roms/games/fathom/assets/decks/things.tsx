<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="things" tilewidth="64" tileheight="64" tilecount="32" columns="8">
 <image source="../pictures/things.64x64.png" width="512" height="256"/>
 <tile id="7" type="glow"/>
 <tile id="8" type="glow"/>
</tileset>
