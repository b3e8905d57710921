/* An actor is a foe, a pickup or a piece of machinery. To add a new sort, write its Role, list it
 * in world.c, and give an object that class in Tiled. */
#ifndef ACTOR_H
#define ACTOR_H

#include "body.h"

typedef struct Actor Actor;

typedef struct {
    const Image *image;
    int reach, height;
    int facing;             /* at first: -1 is to the left */
    void (*act)(Actor *);   /* in each frame that the fox is near */
    void (*touch)(Actor *); /* when the fox is touching it; may be NULL */
} Role;

struct Actor {
    Body body;
    const Role *role; /* NULL once it is gone */
    const MapObject *object;
    int timer;  /* for the role's own use */
    int period; /* frames to follow its object's line there and back */
    int8_t facing;
    uint8_t frame;
};

/* foes.c */
extern const Role beetle_role, burr_role, frog_role, bat_role;
/* props.c */
extern const Role ember_role, heart_role, toadstool_role, raft_role, lantern_role, beacon_role;

/* Puts an actor at its present place on its object's line, easing in and out at the ends. */
void follow_line(Actor *actor);

#endif
