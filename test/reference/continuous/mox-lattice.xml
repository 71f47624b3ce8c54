<?xml version='1.0' encoding='utf-8'?>
<model>
  <materials>
    <material id="1" depletable="true" temperature="600">
      <density value="10.3" units="g/cm3"/>
      <nuclide name="Pu239" wo="0.04"/>
      <nuclide name="Pu240" wo="0.018"/>
      <nuclide name="Pu241" wo="0.008"/>
      <nuclide name="U238" wo="0.81"/>
      <nuclide name="U235" wo="0.002"/>
      <nuclide name="O16" wo="0.118"/>
    </material>
    <material id="2" depletable="true">
      <density value="10.3" units="g/cm3"/>
      <nuclide name="U235" ao="0.04"/>
      <nuclide name="U238" ao="0.96"/>
      <nuclide name="O16" ao="2"/>
    </material>
    <material id="3">
      <density value="6.5" units="g/cm3"/>
      <nuclide name="Zr90" ao="1"/>
    </material>
    <material id="4" temperature="300">
      <density value="1.0" units="g/cm3"/>
      <nuclide name="H1" ao="2"/>
      <nuclide name="O16" ao="1"/>
      <sab name="c_H_in_H2O"/>
    </material>
  </materials>
  <geometry>
    <cell id="1" material="1" region="-1" universe="1"/>
    <cell id="2" material="3" region="1 -2" universe="1"/>
    <cell id="3" material="4" region="2" universe="1"/>
    <cell id="4" material="2" region="-1" universe="2"/>
    <cell id="5" material="3" region="1 -2" universe="2"/>
    <cell id="6" material="4" region="2" universe="2"/>
    <cell id="7" material="4" region="-1" universe="3"/>
    <cell id="8" material="3" region="1 -2" universe="3"/>
    <cell id="9" material="4" region="2" universe="3"/>
    <cell id="10" fill="4" region="3 -4 5 -6 7 -8" universe="5"/>
    <lattice id="4">
      <pitch>1.26 1.26</pitch>
      <dimension>3 3</dimension>
      <lower_left>-1.89 -1.89</lower_left>
      <universes>
1 2 2 
1 3 2 
1 1 1 </universes>
    </lattice>
    <surface id="1" type="z-cylinder" coeffs="0.0 0.0 0.41"/>
    <surface id="2" type="z-cylinder" coeffs="0.0 0.0 0.47"/>
    <surface id="3" name="minimum x" type="x-plane" boundary="periodic" coeffs="-1.89" periodic_surface_id="4"/>
    <surface id="4" name="maximum x" type="x-plane" boundary="periodic" coeffs="1.89" periodic_surface_id="3"/>
    <surface id="5" name="minimum y" type="y-plane" boundary="periodic" coeffs="-1.89" periodic_surface_id="6"/>
    <surface id="6" name="maximum y" type="y-plane" boundary="periodic" coeffs="1.89" periodic_surface_id="5"/>
    <surface id="7" type="z-plane" boundary="vacuum" coeffs="-25"/>
    <surface id="8" type="z-plane" boundary="vacuum" coeffs="25"/>
  </geometry>
  <settings>
    <run_mode>eigenvalue</run_mode>
    <particles>600</particles>
    <batches>115</batches>
    <inactive>15</inactive>
    <source type="independent" strength="1.0" particle="neutron">
      <space type="box">
        <parameters>-1 -1 -20 1 1 20</parameters>
      </space>
      <energy type="watt" parameters="988000.0 2.249e-06"/>
    </source>
    <output>
      <summary>false</summary>
      <tallies>false</tallies>
    </output>
    <survival_biasing>true</survival_biasing>
    <temperature_method>nearest</temperature_method>
    <temperature_tolerance>400</temperature_tolerance>
  </settings>
  <tallies>
    <mesh id="1">
      <dimension>3 3 1</dimension>
      <lower_left>-1.89 -1.89 -25</lower_left>
      <upper_right>1.89 1.89 25</upper_right>
    </mesh>
    <mesh id="2">
      <dimension>2 1 1</dimension>
      <lower_left>-1 -1 -10</lower_left>
      <upper_right>1 1 10</upper_right>
    </mesh>
    <filter id="1" type="mesh">
      <bins>1</bins>
    </filter>
    <filter id="2" type="meshsurface">
      <bins>2</bins>
    </filter>
    <filter id="3" type="energy">
      <bins>1e-05 0.03 0.1 0.625 4.0 100.0 10000.0 100000.0 1000000.0 3000000.0 10000000.0 20000000.0</bins>
    </filter>
    <filter id="4" type="energyout">
      <bins>1e-05 0.03 0.1 0.625 4.0 100.0 10000.0 100000.0 1000000.0 3000000.0 10000000.0 20000000.0</bins>
    </filter>
    <tally id="1">
      <filters>1</filters>
      <scores>flux fission kappa-fission</scores>
    </tally>
    <tally id="2">
      <filters>2</filters>
      <scores>current</scores>
    </tally>
    <tally id="3">
      <filters>3</filters>
      <scores>flux</scores>
    </tally>
    <tally id="4">
      <filters>4</filters>
      <scores>nu-fission</scores>
    </tally>
    <tally id="5">
      <nuclides>U235 U238 Pu239 Pu240 Pu241 total</nuclides>
      <scores>absorption fission nu-fission prompt-nu-fission delayed-nu-fission kappa-fission</scores>
      <estimator>tracklength</estimator>
    </tally>
    <tally id="6">
      <nuclides>U235 U238 Pu239 Pu240 Pu241 total</nuclides>
      <scores>absorption fission nu-fission prompt-nu-fission delayed-nu-fission kappa-fission</scores>
      <estimator>collision</estimator>
    </tally>
    <tally id="7">
      <nuclides>U235 U238 Pu239 Pu240 Pu241 total</nuclides>
      <scores>absorption fission nu-fission prompt-nu-fission delayed-nu-fission kappa-fission</scores>
      <estimator>analog</estimator>
    </tally>
    <tally id="8">
      <nuclides>U235 U238 Pu239 Pu240</nuclides>
      <scores>(n,gamma) fission-q-prompt fission-q-recoverable decay-rate</scores>
    </tally>
  </tallies>
</model>
