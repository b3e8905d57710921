// Freestanding C++ on the SD-8516, by way of clang and LLVM IR:
//
//   clang++ --target=riscv32 -std=c++20 -O2 -ffreestanding -fno-exceptions -fno-rtti \
//       -fno-threadsafe-statics -fno-use-cxa-atexit -S -emit-llvm shapes.cpp
//   sd8516 run shapes.ll
//
// Here int has 32 bits, as on RISC-V. docs/llvm.md says which parts of the C library can be called.

using size_t = decltype(sizeof 0);

extern "C" {
int putchar(int character);
void *malloc(size_t size);
void free(void *block);
}

void *operator new(size_t size) { return malloc(size); }
void operator delete(void *block) noexcept { free(block); }
void operator delete(void *block, size_t) noexcept { free(block); }

// printf would read 16 bits for each %d, so numbers are printed here.
struct Console {
    Console &operator<<(const char *text)
    {
        while (*text)
            putchar(*text++);
        return *this;
    }

    Console &operator<<(unsigned number)
    {
        if (number >= 10)
            *this << number / 10;
        putchar('0' + number % 10);
        return *this;
    }
} console;

// A global's constructor runs before main, and its destructor after.
struct Banner {
    Banner() { console << "shapes by area\n"; }
    ~Banner() { console << "done\n"; }
} banner;

struct Size {
    unsigned width, height;
};

class Shape {
public:
    explicit Shape(const char *name) : name(name) {}
    virtual ~Shape() = default;
    virtual Size bounds() const { return {0, 0}; }
    virtual unsigned area() const
    {
        auto [width, height] = bounds();
        return width * height;
    }

    const char *const name;
};

class Box : public Shape {
public:
    explicit Box(Size size) : Shape("box"), size(size) {}
    Size bounds() const override { return size; }

private:
    Size size;
};

class Disc : public Shape {
public:
    explicit Disc(unsigned radius) : Shape("disc"), radius(radius) {}
    Size bounds() const override { return {2 * radius, 2 * radius}; }
    unsigned area() const override { return unsigned(3.14159265 * radius * radius); }

private:
    unsigned radius;
};

template <typename Item, size_t count, typename Less>
void sort(Item (&items)[count], Less less)
{
    for (size_t next = 1; next < count; next++) {
        Item item = items[next];
        size_t place = next;
        for (; place > 0 && less(item, items[place - 1]); place--)
            items[place] = items[place - 1];
        items[place] = item;
    }
}

extern "C" int main()
{
    Shape *shapes[] = {new Box({320, 400}), new Disc(100), new Box({16, 16}), new Disc(3)};
    sort(shapes, [](Shape *a, Shape *b) { return a->area() < b->area(); });
    for (Shape *shape : shapes) {
        console << shape->name << ", " << shape->bounds().width << " wide: " << shape->area() << "\n";
        delete shape;
    }
    return 0;
}
