#include "nights.h"
#include "assets.h"

const Night nights[NIGHTS] = {
    {.title = "FIRST NIGHT: THE LAKE",
     .shore = {&lake_far_png, &lake_near_png},
     .music = lake_mml,
     .haste = 3,
     .flocks = {&bat, &bat, &hornet, &moth, &bat, &moth, &hornet, &bat, &hornet, &moth},
     .boss = &owl},
    {.title = "SECOND NIGHT: THE MARSH",
     .shore = {&marsh_far_png, &marsh_near_png},
     .music = marsh_mml,
     .haste = 6,
     .flocks = {&bat, &dragonfly, &moth, &hornet, &dragonfly, &bat, &moth, &dragonfly, &hornet,
                &moth},
     .boss = &moth_queen},
    {.title = "LAST NIGHT: THE OLD TOWN",
     .shore = {&town_far_png, &town_near_png},
     .music = town_mml,
     .haste = 9,
     .flocks = {&bat, &crow, &dragonfly, &moth, &crow, &bat, &hornet, &crow, &moth, &bat},
     .boss = &bat_king},
};
