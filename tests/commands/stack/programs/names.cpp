// Names with commas, blanks and equals signs in them, behind a virtual call and a pointer.
#include "kept.h"

namespace ui {

struct Widget {
  virtual void draw(int, int) = 0;
};

struct Label : Widget {
  KEPT void draw(int, int) override { HOLDING(500, (void)0); }
};

template <int Width, int Height>
struct Canvas : Widget {
  KEPT void draw(int, int) override { HOLDING(Width * Height, (void)0); }
};

struct Slot {
  KEPT Slot& operator=(Widget* widget) {
    HOLDING(40, widget->draw(0, 0));
    return *this;
  }
  KEPT bool operator<(int) const {
    HOLDING(700, (void)0);
    return false;
  }
};

KEPT void paint(Widget* widget) { HOLDING(100, widget->draw(1, 2)); }

}  // namespace ui

int main() {
  static ui::Label label;
  static ui::Canvas<40, 50> canvas;
  ui::paint(&label);
  ui::Slot() = &canvas;
  return ui::Slot() < 1;
}
