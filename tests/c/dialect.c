// flags: -std=c17 -fwrapv -funsigned-char -fshort-enums
??=include "check.h"
??=include <limits.h>

enum small ??< ONE ??>;

int main(void)
<%
    int typeof<:1:> = <% 32767 %>, asm = OPAQUE(typeof??(0??));
    assert(asm + 1 < asm && (char)-1 == 255 && '\377' == 255 && sizeof(enum small) == 1);
    assert(CHAR_MIN == 0 && CHAR_MAX == 255);
%>
