// C++ cannot list the fields of a plain struct.
// shows: Model
#include <axial/reflect.hpp>

#include "axes.hpp"

struct Model {
#ifndef FIXED
  Data<Hidden> gain;
#else
  BOOST_HANA_DEFINE_STRUCT(Model, (Data<Hidden>, gain));
#endif
};

void example(Model& model, const SafeTensors& file) {
  load_parameters(model, file);  // mistake
}
